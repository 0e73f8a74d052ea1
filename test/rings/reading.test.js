import { describe, expect, test } from "vitest";
import { scratchRing } from "../support/scratch.js";
import { connect, hex, layoutError, openReader, openWriter, publishRange, range, readAll } from "./support/ends.js";
import { bareRing } from "./support/images.js";
import { generateLocal } from "./support/schemas.js";

const own = await generateLocal("own.yaml");
const bare = await generateLocal("bare.yaml");

describe.for(["Failing", "LiveFailing", "Dropping", "LiveDropping"])("a reader of %s", (name) => {
  async function holding(count) {
    const ends = await connect(own[name]);
    publishRange(ends.writer, 0, count);
    return ends;
  }

  test("polls up to the limit and returns the count", async () => {
    const { reader } = await holding(5);
    const seen = [];
    const keep = (item) => void seen.push(item.n);
    expect([0, 2, undefined, undefined].map((limit) => reader.poll(keep, limit))).toEqual([0, 2, 3, 0]);
    expect(seen).toEqual(range(0, 5));
  });

  test("drains up to the limit, and is not called for an empty ring", async () => {
    const { reader } = await holding(5);
    const batches = [];
    const keep = (batch) => void batches.push(Array.from(batch, (item) => item.n));
    expect([2, undefined, undefined].map((limit) => reader.drain(keep, limit))).toEqual([2, 3, 0]);
    expect(batches).toEqual([range(0, 2), range(2, 5)]);
  });

  test("ends a poll even if each record brings another", async () => {
    const { reader, writer } = await holding(2);
    expect(reader.poll((item) => writer.publish({ n: item.n + 2 }))).toBe(2);
    expect(readAll(reader)).toEqual([2, 3]);
  });

  test("lends a view for the call only, and toObject keeps the record", async () => {
    const { reader } = await holding(2);
    let view, copy;
    reader.poll((item) => void ([view, copy] = [item, own.Item.toObject(item)]), 1);
    expect(() => view.n).toThrow(layoutError("VIEW_EXPIRED"));
    reader.drain((batch) => void ([view] = batch));
    expect(() => view.n).toThrow(layoutError("VIEW_EXPIRED"));
    expect(copy).toEqual({ n: 0 });
  });

  test("lends views that cannot write", async () => {
    const { reader } = await holding(1);
    expect(() => reader.poll((item) => (item.n = 7))).toThrow(TypeError);
  });

  test.for([
    ["poll", (reader, handler) => reader.poll(handler), 2],
    ["drain", (reader, handler) => reader.drain((batch) => Array.from(batch, handler)), 0],
  ])("leaves unread what the handler of %s was given when it threw", async ([, read, first]) => {
    const { reader, losses } = await holding(5);
    const failure = new Error("no");
    let view;
    const handler = (item) => {
      view = item;
      if (item.n === 2) throw failure;
    };
    expect(() => read(reader, handler)).toThrow(failure);
    expect(() => view.n).toThrow(layoutError("VIEW_EXPIRED"));
    expect(reader.stats()).toMatchObject({ records: first, lag: 5 - first });
    expect({ rest: readAll(reader), losses }).toEqual({ rest: range(first, 5), losses: [] });
  });

  test("skips one record, or as many as there are, and counts none as delivered", async () => {
    const { reader } = await holding(5);
    expect([reader.skip(), reader.skip(0), reader.poll(() => {}, 1), reader.skip(2)]).toEqual([1, 0, 1, 2]);
    expect(() => reader.poll(() => reader.skip())).toThrow(layoutError("REENTRANT_CALL"));
    expect([readAll(reader), reader.skip(3), reader.stats().records]).toEqual([[4], 0, 2]);
  });

  test("leaves the rest of a batch whose loop is left early", async () => {
    const { reader } = await holding(5);
    const count = reader.drain((batch) => {
      for (const item of batch) if (item.n === 1) break;
    });
    expect(count).toBe(2);
    expect(reader.drain(() => {})).toBe(0);
    expect(readAll(reader)).toEqual([2, 3, 4]);
  });

  test("gets nothing more from a batch that was kept", async () => {
    const { reader } = await holding(3);
    let kept;
    reader.drain((batch) => void (kept = batch));
    const iterate = () => void Array.from(kept);
    expect(iterate).toThrow(layoutError("VIEW_EXPIRED"));
    expect(() => reader.drain(iterate)).toThrow(layoutError("VIEW_EXPIRED"));
    expect(readAll(reader)).toEqual([0, 1, 2]);
  });

  test.for(["poll", "drain", "subscribe", "subscribeBatches"])("refuses an async handler in %s", async (method) => {
    const { reader } = await holding(1);
    await expect(async () => reader[method](async () => {})).rejects.toThrow(/promise|async/i);
    expect(readAll(reader)).toEqual([0]);
  });

  test("stops delivering when its handler closes it", async () => {
    const { reader } = await holding(5);
    expect(reader.poll((item) => void (item.n === 1 && reader.close()))).toBe(2);
    expect(() => reader.poll(() => {})).toThrow(layoutError("CLOSED", name));
  });

  test("counts records and lag", async () => {
    const { reader, writer } = await holding(5);
    reader.poll(() => {}, 2);
    expect(reader.stats()).toEqual({ records: 2, lag: 3, capacity: 8, unit: "slots", losses: 0, lost: 0 });
    expect(writer.stats()).toMatchObject({ records: 5, capacity: 8, unit: "slots" });
  });

  test("gives each record's sequence number as its position", async () => {
    const { reader, writer } = await holding(6);
    readAll(reader);
    publishRange(writer, 6, 11);
    expect(readAll(reader, () => reader.position)).toEqual(range(6, 11).map(BigInt));
  });
});

test.for([-1, 1.5, NaN, "3"])("a limit of %o is refused", async (limit) => {
  const { reader } = await connect(own.Failing);
  expect(() => reader.poll(() => {}, limit)).toThrow(layoutError("INVALID_ARGUMENT", "limit"));
});

test("a backlog of many runs is read in one poll", async () => {
  const { reader, writer } = await connect(own.Failing, { writer: { slotCount: 5000 } });
  publishRange(writer, 0, 5000);
  let next = 0;
  expect(reader.poll((item) => void expect(item.n).toBe(next++))).toBe(5000);
});

test("on byte records the position is where the frame starts, past any pad, and stats count bytes", async () => {
  const ring = bareRing(64);
  ring.published = ring.consumed = 40;
  const { reader, writer } = await connect(bare.BlobQueue, ring);
  for (const length of [5, 12, 0]) writer.publish(new Uint8Array(length));
  expect(writer.stats()).toEqual({ waiting: 0, waitingBytes: 0, records: 3, lag: 44, capacity: 64, unit: "bytes" });
  const positions = [];
  reader.drain((batch) => Array.from(batch, () => positions.push(reader.position)));
  positions.push(...readAll(reader, () => reader.position));
  expect(positions).toEqual([40n, 64n, 80n]);
});

test("a payload longer than its record is accepted, and a shorter one is corrupt", async () => {
  const ring = bareRing(64);
  const writer = await openWriter(bare.BlobQueue, ring.where);
  const { reader, losses } = await openReader(bare.FrameQueue, ring.where);
  for (const bytes of ["01000000ffff", "020000", "03000000"]) writer.publish(Buffer.from(bytes, "hex"));
  expect(readAll(reader)).toEqual([1, 3]);
  expect(losses).toEqual([{ reason: "corrupt", lost: 8, unit: "bytes" }]);
});

test("a lent BytesView ends with its record, and expires", async () => {
  const { reader, writer } = await connect(own.Blobs);
  writer.publish(Uint8Array.of(1, 2, 3));
  let kept;
  reader.poll((bytes) => {
    kept = bytes;
    expect(hex(bytes)).toBe("010203");
    expect(() => bytes.readUInt8(3)).toThrow(layoutError("OUT_OF_BOUNDS"));
  });
  expect(() => kept.readUInt8(0)).toThrow(layoutError("VIEW_EXPIRED"));
});

test.for([
  ["the ring's own memory with zero_copy", "LiveSlots", 9],
  ["a copy by default", "Slots", 1],
])("handlers see %s", async ([, name, seen]) => {
  const ring = bareRing(32);
  const { reader, writer } = await connect(bare[name], ring);
  writer.publish({ n: 1 });
  const afterChange = (item) => (ring.data.writeUInt32LE(9), item.n);
  expect(readAll(reader, afterChange)).toEqual([seen]);
});

test("both ends can be disposed of, and closed again", async () => {
  const { name } = scratchRing();
  const { reader, writer } = await connect(own.Failing, { where: { name } });
  for (const end of [reader, writer]) {
    end[Symbol.dispose]();
    end.close();
  }
  expect(() => writer.publish({ n: 0 })).toThrow(layoutError("CLOSED", "Failing"));
  expect(() => reader.drain(() => {})).toThrow(layoutError("CLOSED", "Failing"));
  await expect(writer.send({ n: 0 })).rejects.toThrow(layoutError("CLOSED"));
});
