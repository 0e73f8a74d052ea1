import type { RingLayout } from "../../../runtime/rings/layout.js";
import { SCHEMA_KEYS } from "../../../runtime/rings/rules.js";
import { asMapping, asScalar, type Entry, type Mapping } from "../../source/nodes.js";
import { attempt, giveUp, refuse } from "../../source/refusal.js";
import type { TypeContext } from "../field-type.js";
import type { Endian, LayoutModel } from "../model.js";
import { named } from "../namespace.js";
import { checkSize } from "./check-capacity.js";
import { checkControlWords, checkRegions, fixedSize } from "./check-placement.js";
import { inBase, readBases } from "./places.js";
import { readCursors } from "./read-cursors.js";
import { framingKindOf, readFraming } from "./read-framing.js";
import { readGeometry } from "./read-geometry.js";
import { readLifecycle } from "./read-lifecycle.js";
import { readOverflow } from "./read-protocol.js";
import { readRingWake } from "./read-ring-wake.js";
import { readRules } from "./read-rules.js";
import { RingHeader } from "./ring-header.js";

function checkFixedSizes(body: Mapping, ring: RingLayout): void {
  for (const key of ["bufferSize", "slotCount", "slotSize"] as const) {
    const size = fixedSize(ring[key]);
    if (size !== undefined) checkSize(ring, key, size, body.valueSpan(SCHEMA_KEYS[key]));
  }
}

export function readLayout({ key, value }: Entry, fileContext: TypeContext): LayoutModel {
  const body = asMapping(value);
  const context = { ...fileContext, endian: attempt(() => body.word<Endian>("endian")) ?? "little" };
  const bases = readBases(body);

  // Each step runs if those that it builds on did, so that one fault hides as few others as it can.
  const header = attempt(() => new RingHeader(body, bases, context));
  const cursors = attempt(() => readCursors(body.mapping("cursors"), bases, context.endian));
  const known = cursors ?? new Map();
  const framing = attempt(() => readFraming(body.requiredMapping("framing"), known, bases, context));
  const kind = attempt(() => framingKindOf(body.requiredMapping("framing"), known));
  const geometry = header && kind && attempt(() => readGeometry(body, kind, header, bases));
  const signals = header && attempt(() => ({ lifecycle: readLifecycle(body, header) }));
  const overflow = framing && cursors && attempt(() => readOverflow(body, framing, cursors));
  const controlWords = checkControlWords(header, known, bases);
  if (framing && geometry) checkRegions(body, framing, geometry, controlWords, bases);
  if (!header?.isWhole || !geometry || !signals || !overflow) giveUp();

  const records = header.records(key.text);
  const constants = header.constants();
  const { spec, protocol, ...framingDetails } = framing;
  const wake = readRingWake(body, header, known);
  if (wake?.room && overflow.overflow !== "backpressure") {
    refuse(body.requiredMapping("wake").keySpan("room"), "this ring overwrites, so no writer waits for room");
  }
  const written = body.mapping("rules");
  const stated = written && readRules(written, { framing: spec, protocol, ...overflow }, framing.recordHeader);
  // Zeros are no semaphore: only its owner can make one.
  const rules = (wake?.records?.semaphore ?? wake?.room?.semaphore) ? { ...stated, ownerCreates: true } : stated;
  const ring: RingLayout = {
    name: key.text,
    ...(bases.segments.size > 0 && { segments: [...bases.segments.values()] }),
    ...(records.length > 0 && {
      headerEnds: records.map(({ base, record }) => ({ ...inBase(base), at: record.size })),
    }),
    ...(constants.length > 0 && { constants }),
    ...geometry,
    ...(bases.trailerSize !== undefined && { trailerSize: bases.trailerSize }),
    cursors: Object.fromEntries([...cursors].map(([role, cursor]) => [role, cursor.spec])),
    framing: spec,
    protocol,
    ...overflow,
    ...(rules && { rules }),
    ...(signals.lifecycle && { lifecycle: signals.lifecycle }),
    ...(wake && { wake }),
  };
  checkFixedSizes(body, ring);
  const assumed = body.items("assumed").map((item) => asScalar(item).word);
  return {
    kind: "layout",
    ...named(key, body),
    ring,
    header: records,
    ...framingDetails,
    ...(assumed.length > 0 && { assumed }),
  };
}
