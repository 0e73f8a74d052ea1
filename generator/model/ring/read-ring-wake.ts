import type { CursorRole, RingLayout } from "../../../runtime/rings/layout.js";
import type { Mapping, Scalar } from "../../source/nodes.js";
import { refuse } from "../../source/refusal.js";
import { quote } from "../../source/wording.js";
import { readWake, type WakeSurroundings, type WakeWord } from "../read-wake.js";
import { inBase, spellPlace, TRAILER } from "./places.js";
import { CURSOR_KEYS, type Cursors } from "./read-cursors.js";
import type { RingHeader } from "./ring-header.js";

/** A futex on a cursor of 64 bits is its low half. */
function cursorWord(name: Scalar, role: CursorRole, cursors: Cursors): WakeWord {
  if (name.text !== role) refuse(name, `of the cursors, only ${role} can be this futex`);
  const { base, at, size, bigEndian } = (cursors.get(role) ?? refuse(name, `this layout has no cursor ${role}`)).spec;
  const field = { name: role, ...inBase(base), at: bigEndian && size === 8 ? at + 4 : at, size: Math.min(size, 4) };
  const type = { kind: "int", size: field.size, signed: false, endian: "little", asNumber: false } as const;
  return { field, type, moves: true };
}

function surroundings(role: CursorRole, whose: string, header: RingHeader, cursors: Cursors): WakeSurroundings {
  return {
    counts: true,
    find(name, job) {
      const isCursor = !header.keyOf(name.text) && Object.values(CURSOR_KEYS).includes(name.text);
      if (isCursor && job === "the futex") return cursorWord(name, role, cursors);
      const { field, place } = header.assignAny(name, job + whose);
      if (field.expect !== undefined) refuse(name, `${quote(name.text)} cannot be ${job}: it has expect`);
      return { field: { name: field.name, ...place, size: field.type.size }, type: field.type };
    },
    checkAligned(name, field, align) {
      // Where the trailer starts is known only at open.
      if (field.base === TRAILER || field.at % align === 0) return;
      refuse(name, `${quote(name.text)} must lie at a multiple of ${align}, and it is at ${spellPlace(field)}`);
    },
  };
}

export function readRingWake(layout: Mapping, header: RingHeader, cursors: Cursors): RingLayout["wake"] {
  const body = layout.mapping("wake");
  if (!body) return undefined;
  const records = readWake(body, surroundings("published", "", header, cursors));
  const forRoom = body.mapping("room");
  const room = forRoom && readWake(forRoom, surroundings("consumed", " for room", header, cursors));
  if (forRoom && !room?.futex && !room?.semaphore) refuse(forRoom, "room needs a futex or a semaphore");
  if (!records && !room) refuse(body, "wake needs a futex, a semaphore, waiters or room");
  return { ...(records && { records }), ...(room && { room }) };
}
