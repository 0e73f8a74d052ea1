import type { StampProtocolSpec } from "../../../../runtime/rings/layout.js";
import { type Expression, readExpression, spellExpression } from "../../../source/expression.js";
import type { Mapping, Scalar } from "../../../source/nodes.js";
import { allOf, complain, forbid, giveUp, refuse } from "../../../source/refusal.js";
import { quote } from "../../../source/wording.js";
import { CURSOR_KEYS, type Cursors } from "../read-cursors.js";
import { frameField, type RecordHeader } from "../record-header.js";
import type { Commit, Overflow } from "./commit.js";

const COUNTS = { n: "records", lap: "laps" } as const;
const LARGEST_TERM = 2n ** 30n;

function readValue(written: Scalar): Expression {
  const value = readExpression(written);
  const { name, scale, addend } = value;
  if (!name) return value;
  if (!Object.hasOwn(COUNTS, name.text)) {
    refuse(name, `a stamp counts in n, the record's number, or in lap, and not in ${quote(name.text)}`);
  }
  if (scale < 0n) refuse(written, `a stamp must rise with ${name.text}`);
  if (scale > LARGEST_TERM || addend > LARGEST_TERM || addend < -LARGEST_TERM) {
    refuse(written, "the numbers in a stamp's expression are at most 2^30");
  }
  return value;
}

function readField(name: Scalar, header: RecordHeader): StampProtocolSpec["field"] {
  const field = frameField(header.assign(name, "the stamp"));
  if (field.bits || (field.size !== 4 && field.size !== 8) || field.at % field.size !== 0) {
    refuse(name, "a stamp is a whole field of 32 or 64 bits at a multiple of its size, because it is read atomically");
  }
  return field;
}

function readUnready(stamp: Mapping, key: "free" | "busy", ready: Expression, bits: number) {
  const written = stamp.requiredScalar(key);
  const { name, scale, addend } = readValue(written);
  const counter = ready.name!.text;
  if (!name && key === "busy") {
    if (BigInt.asUintN(bits, addend) === addend || BigInt.asIntN(bits, addend) === addend) return { constant: addend };
    refuse(written, `${quote(written.text)} does not fit in a stamp of ${bits} bits`);
  }
  if (name?.text !== counter || scale !== ready.scale) {
    const example = spellExpression(counter, ready.scale, ready.addend - 1n);
    refuse(written, `${key} must count as ready does, as in ${example}`);
  }
  if (addend >= ready.addend) refuse(written, `${key} must be less than ready, since a stamp only rises`);
  if (counter === "lap" && ready.addend - addend >= scale) {
    refuse(written, `${key} for the next lap must be more than ready, or a whole record would look unwritten`);
  }
  return Number(addend);
}

function readStamp(framing: Mapping, header: RecordHeader | undefined): StampProtocolSpec {
  const stamp = framing.mapping("stamp");
  if (!stamp && framing.incomplete) giveUp();
  if (!stamp) refuse(framing.valueSpan("commit"), "commit: stamp needs stamp: { field, ready, and free or busy }");
  if (!header) refuse(stamp, "stamp names a field of record_header, and there is none");
  const [field, ready] = allOf(
    () => readField(stamp.requiredScalar("field"), header),
    () => readValue(stamp.requiredScalar("ready")),
  );
  if (!ready.name) refuse(stamp.valueSpan("ready"), "ready must count in n or lap, or it could not tell laps apart");
  if (stamp.incomplete) giveUp();
  if (stamp.has("free") && stamp.has("busy")) {
    refuse(stamp, "a stamp has either free, on a lossless ring, or busy, on an overwriting one");
  }
  const key = (["free", "busy"] as const).find((key) => stamp.has(key));
  const producers = framing.word<"one" | "many">("producers") ?? "one";
  if (producers === "many" && key !== "free") {
    const cause = "two that are a lap apart would write one slot at once. Readers need not know of them, so remove it";
    refuse(framing.valueSpan("producers"), `a writer cannot be one of many on an overwriting ring: ${cause}`);
  }
  return {
    kind: "stamp",
    field,
    counts: COUNTS[ready.name.text as keyof typeof COUNTS],
    scale: Number(ready.scale),
    ready: Number(ready.addend),
    // Without either, a slot starts with a stamp that no early record has.
    unready: key
      ? readUnready(stamp, key, ready, 8 * field.size)
      : { constant: ready.addend > 0n ? 0n : ready.addend - 1n },
    ...(!key && { unmarked: true }),
    producers,
  };
}

function overflowOf(layout: Mapping): Overflow {
  const isLossless = layout.requiredMapping("framing").requiredMapping("stamp").has("free");
  const [key, implied] = isLossless ? (["free", "backpressure"] as const) : (["no free", "lap_detect"] as const);
  if ((layout.word<Overflow>("overflow") ?? implied) === implied) return implied;
  refuse(layout.valueSpan("overflow"), `a stamp with ${key} works only with overflow: ${implied}`);
}

function checkLayout(
  layout: Mapping,
  { producers, field, counts, unmarked }: StampProtocolSpec,
  cursors: Cursors,
): void {
  if (unmarked && !cursors.has("claimed")) {
    const fix = 'free, on a lossless ring, or on an overwriting one, busy or the cursor "claimed"';
    complain(
      layout.requiredMapping("framing").keySpan("stamp"),
      `a stamp needs ${fix}, or a record that is being overwritten would look whole`,
    );
  }
  if (producers === "many" && !cursors.has("claimed")) {
    complain(layout.keySpan("cursors"), 'producers: many needs the cursor "claimed", from which each takes its ticket');
  }
  const consumed = cursors.get("consumed");
  if (consumed?.spec.size === 4 && (field.size === 8 || counts === "laps")) {
    const cause = "a 32-bit cursor overflows before these stamps do, so the ring cannot be opened after 2^32 records";
    forbid(consumed.body.valueSpan("repr"), cause);
  }
  if (layout.has("in_flight")) {
    refuse(layout.keySpan("in_flight"), "in_flight is not for commit: stamp, where each slot says whether it is whole");
  }
}

export const stampCommit: Commit<StampProtocolSpec> = {
  read: (framing, _, header) => readStamp(framing, header),
  overflowOf,
  checkLayout,

  spell({ field, counts, scale, ready, unready, unmarked, producers }, { overflow }, spellField) {
    const stamp = (addend: number): string => spellExpression(counts === "laps" ? "lap" : "n", scale, addend);
    return {
      commit: "stamp",
      "stamp.field": spellField(field),
      "stamp.ready": stamp(ready),
      ...(!unmarked && {
        [overflow === "backpressure" ? "stamp.free" : "stamp.busy"]:
          typeof unready === "number" ? stamp(unready) : String(unready.constant),
      }),
      producers,
    };
  },

  uselessness(role, overflow) {
    if (role === "newest" || role === "consumedCache" || role === "publishedCache")
      return `with commit: stamp, nothing moves "${CURSOR_KEYS[role]}"`;
    return role === "consumed" && overflow === "lap_detect"
      ? '"consumed" is only for overflow: backpressure'
      : undefined;
  },
};
