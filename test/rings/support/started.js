// Starts rings of any described kind at every position, as if they had been running for a while.
import { expect, test } from "vitest";
import { range, readAll } from "./ends.js";
import { byName } from "./kinds.js";
import { evaluate } from "./stamps.js";

const bitsOf = (repr) => Number(/\d+/.exec(repr)[0]);

function store(data, at, repr, value) {
  const [bits, isLittle] = [bitsOf(repr), !repr.endsWith("_be")];
  if (bits === 64) data.setBigUint64(at, value, isLittle);
  else data[`setUint${bits}`](at, Number(BigInt.asUintN(bits, value)), isLittle);
}

/** What a cursor holds at a position, which is in bytes or slots. */
function cursorValue({ unit, wraps, repr }, position, capacity) {
  const within = wraps ? position % BigInt((wraps === "twice" ? 2 : 1) * capacity) : position;
  return BigInt.asUintN(bitsOf(repr), within / BigInt(Number(unit) || 1));
}

function loadCursor(buffer, { at, repr }) {
  const [data, bits, isLittle] = [new DataView(buffer), bitsOf(repr), !repr.endsWith("_be")];
  return bits === 64 ? data.getBigUint64(at, isLittle) : BigInt(data[`getUint${bits}`](at, isLittle));
}

function storeStamps(data, { framing, data_at, slot_size }, start, slots) {
  const { stamp, first_slot = 0, record_header } = framing;
  const [stampAt, repr] = record_header === "Stamp32" ? [4, "u32_be"] : [0, "u64"];
  for (let n = start; n < start + BigInt(slots); n++) {
    const before = n - BigInt(slots);
    const isUsed = !stamp.free && before >= 0n;
    const value = isUsed ? evaluate(stamp.ready, before, slots) : evaluate(stamp.free ?? stamp.busy ?? 0, n, slots);
    store(data, data_at + Number((n + BigInt(first_slot)) % BigInt(slots)) * slot_size + stampAt, repr, value);
  }
}

/** A buffer with the header of `image`, whose next record starts at this position. */
function startedAt(image, layout, start, capacity) {
  const buffer = image.slice(0);
  const data = new DataView(buffer);
  for (const cursor of Object.values(layout.cursors)) {
    store(data, cursor.at, cursor.repr, cursorValue(cursor, start, capacity));
  }
  if (layout.framing.stamp) storeStamps(data, layout, start, capacity);
  return buffer;
}

/** Where a lap starts: the first, an odd one, and the last before 16 or 32 bits of a cursor or a stamp overflow. */
function lapsOf({ cursors, framing }, capacity) {
  const { unit = 1, wraps } = Object.values(cursors)[0] ?? {};
  const overflows = [2n ** 15n, 2n ** 31n, 2n ** 32n].map((count) => count * BigInt(Number(unit) || 1));
  if (framing.stamp?.ready.includes("lap")) overflows.push(2n ** 31n * BigInt(capacity));
  return [0n, BigInt(capacity), ...(wraps ? [] : overflows.map((count) => count - BigInt(capacity)))];
}

export function testEveryStart(kinds) {
  const described = kinds.filter(({ layout, payloadName }) => layout && payloadName === "flat");
  test.for(byName(described))(
    "every start works, also across the overflow of 32 bits and with ends that reopen: %s",
    async ([, { topic, payload, layout, sized, overwrites }]) => {
      const image = new SharedArrayBuffer(topic.byteLength(sized(4)));
      const creator = await topic.openWriter({ buffer: image, ...sized(4) });
      const { capacity } = creator.stats();
      creator.close();
      const step = layout.framing.align ?? 1;
      const starts = lapsOf(layout, capacity).flatMap((lap) =>
        range(0, capacity / step).map((n) => lap + BigInt(n * step)),
      );

      for (const start of starts) {
        const buffer = startedAt(image, layout, start, capacity);
        const onLoss = (loss) => expect.unreachable(`from ${start}: ${loss.reason}`);
        const seen = [];
        for (const first of [0, 9]) {
          const writer = await topic.openWriter({ buffer, blockTimeout: 0 });
          const reader = await topic.openReader({ buffer, onLoss });
          for (let n = first; n < first + 9; n++) {
            payload.write(writer, n);
            if (n % 3 !== 0 || overwrites) seen.push(...readAll(reader, payload.read));
          }
          for (const [role, cursor] of Object.entries(layout.cursors)) {
            const expected = cursorValue(cursor, reader.position, capacity);
            // A writer may claim ahead.
            if (role !== "claimed" && loadCursor(buffer, cursor) !== expected)
              expect.unreachable(`${role} from ${start}`);
          }
          for (const end of [writer, reader]) end.close();
        }
        expect(seen.join(), `from ${start}`).toBe(range(0, 18).join());
      }
    },
  );
}
