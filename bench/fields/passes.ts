// Each contender sets its data up, and gives a pass over it that returns a sum. Level n has price n, seq n, qty n mod
// 1024 and venue 7.
import { createRequire } from "node:module";
import * as capnp from "capnp-es";
import { Builder, ByteBuffer } from "flatbuffers";
import { BigintTime, Level, Named, NumberTime } from "../../generated/bench/fields.js";

// Its exports hide its types from an import.
const { Parser } = createRequire(import.meta.url)(
  "binary-parser",
) as typeof import("../../node_modules/binary-parser/dist/binary_parser.js");

export const COUNT = 4096;
const SIZE = Level.size;
const EPOCH = 1_700_000_000_000_000;

export interface Contender {
  readonly pass: () => number;
  readonly sum: number;
}

const levels = Array.from({ length: COUNT }, (_, n) => ({ price: n, seq: n, qty: n & 1023, venue: 7 }));
const sum = levels.reduce((total, { price, seq, qty, venue }) => total + price + seq + qty + venue, 0);
const joined = (encode: (n: number) => Uint8Array): Buffer => Buffer.concat(levels.map((_, n) => encode(n)));
const levelBytes = (): Buffer => joined((n) => Level.encode(levels[n]!));
const dataViewOf = (bytes: Uint8Array): DataView => new DataView(bytes.buffer, bytes.byteOffset, bytes.length);

/** The input is an argument, as in a program, so that no contender's is compiled in as a constant. */
function over<Input>(input: Input, pass: (input: Input) => number, expected = sum): Contender {
  const inputs = [input];
  return { pass: () => pass(inputs[0]!), sum: expected };
}

/** As capnp-es generates it. */
class CapnpLevel extends capnp.Struct {
  static override readonly _capnp = { displayName: "Level", id: "d1c4b1e0c3a0f001", size: new capnp.ObjectSize(24, 0) };
  get price(): number {
    return capnp.utils.getFloat64(0, this);
  }
  get seq(): number {
    return capnp.utils.getUint32(8, this);
  }
  get qty(): number {
    return capnp.utils.getUint32(12, this);
  }
  get venue(): number {
    return capnp.utils.getUint32(16, this);
  }
}

/** As flatc generates a table. */
class FlatLevel {
  at = 0;
  readonly buffer: ByteBuffer;
  constructor(buffer: ByteBuffer) {
    this.buffer = buffer;
  }
  price(): number {
    const offset = this.buffer.__offset(this.at, 4);
    return offset ? this.buffer.readFloat64(this.at + offset) : 0;
  }
  word(slot: number): number {
    const offset = this.buffer.__offset(this.at, slot);
    return offset ? this.buffer.readUint32(this.at + offset) : 0;
  }
}

export const contenders: Record<string, () => Contender> = {
  readByHand: () =>
    over(dataViewOf(levelBytes()), (data) => {
      let total = 0;
      for (let at = 0; at < COUNT * SIZE; at += SIZE) {
        total +=
          data.getFloat64(at, true) +
          data.getUint32(at + 8, true) +
          data.getUint32(at + 12, true) +
          data.getUint32(at + 16, true);
      }
      return total;
    }),

  read: () =>
    over(levelBytes(), (bytes) => {
      let total = 0;
      for (const level of Level.scan(bytes)) total += level.price + level.seq + level.qty + level.venue;
      return total;
    }),

  writeByHand: () =>
    over(
      dataViewOf(Buffer.alloc(COUNT * SIZE)),
      (data) => {
        for (let n = 0, at = 0; n < COUNT; n++, at += SIZE) {
          data.setFloat64(at, n, true);
          data.setUint32(at + 8, n, true);
          data.setUint32(at + 12, n & 1023, true);
          data.setUint32(at + 16, 7, true);
        }
        return data.getUint32((COUNT - 1) * SIZE + 8, true);
      },
      COUNT - 1,
    ),

  write: () =>
    over(
      Buffer.alloc(COUNT * SIZE),
      (bytes) => {
        let n = 0;
        for (const level of Level.editEach(bytes)) {
          level.price = n;
          level.seq = n;
          level.qty = n++ & 1023;
          level.venue = 7;
        }
        return bytes[(COUNT - 1) * SIZE + 8]!;
      },
      (COUNT - 1) & 255,
    ),

  flatbuffers() {
    const builder = new Builder();
    const ends = levels.map(({ price, seq, qty, venue }) => {
      builder.startObject(4);
      builder.addFieldFloat64(0, price, 0);
      [seq, qty, venue].forEach((value, slot) => builder.addFieldInt32(slot + 1, value, 0));
      return builder.endObject();
    });
    const starts = Int32Array.from(ends, (end) => builder.dataBuffer().capacity() - end);
    return over(new FlatLevel(builder.dataBuffer()), (level) => {
      let total = 0;
      for (let n = 0; n < COUNT; n++) {
        level.at = starts[n]!;
        total += level.price() + level.word(6) + level.word(8) + level.word(10);
      }
      return total;
    });
  },

  capnp() {
    const structs = levels.map(({ price, seq, qty, venue }) => {
      const message = new capnp.Message();
      const struct = message.initRoot(CapnpLevel);
      capnp.utils.setFloat64(0, price, struct);
      [seq, qty, venue].forEach((value, slot) => capnp.utils.setUint32(8 + 4 * slot, value, struct));
      return struct;
    });
    return over(structs, (all) => {
      let total = 0;
      for (const level of all) total += level.price + level.seq + level.qty + level.venue;
      return total;
    });
  },

  decode: () => decoding((bytes) => Level.decode(bytes)),

  binaryParser() {
    const parser = new Parser().doublele("price").uint32le("seq").uint32le("qty").uint32le("venue");
    return decoding((bytes) => parser.parse(bytes) as Level);
  },

  bigint: () =>
    over(
      joined((n) => BigintTime.encode({ time: EPOCH + n })),
      (bytes) => {
        let latest = 0n;
        for (const { time } of BigintTime.scan(bytes)) if (time > latest) latest = time;
        return Number(latest);
      },
      EPOCH + COUNT - 1,
    ),

  asNumber: () =>
    over(
      joined((n) => NumberTime.encode({ time: EPOCH + n })),
      (bytes) => {
        let latest = 0;
        for (const { time } of NumberTime.scan(bytes)) if (time > latest) latest = time;
        return latest;
      },
      EPOCH + COUNT - 1,
    ),

  strings: () =>
    over(
      joined((n) => Named.encode({ symbol: n % 2 ? "AAPL" : "MSFT" })),
      (bytes) => {
        let matches = 0;
        for (const { symbol } of Named.scan(bytes)) if (symbol === "AAPL") matches++;
        return matches;
      },
      COUNT / 2,
    ),
};

/** One message for each record, all in one buffer as Node's pool has them. Every object is kept, so none is elided. */
function decoding(decode: (bytes: Buffer) => Level): Contender {
  const all = levelBytes();
  const kept: Level[] = [];
  return over(
    levels.map((_, n) => all.subarray(n * SIZE, (n + 1) * SIZE)),
    (messages) => {
      let total = 0;
      for (let n = 0; n < COUNT; n++) {
        const level = (kept[n & 15] = decode(messages[n]!));
        total += level.price + level.seq + level.qty + level.venue;
      }
      return total;
    },
  );
}
