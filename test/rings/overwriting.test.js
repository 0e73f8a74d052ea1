import { describe, expect, test } from "vitest";
import { startScript } from "../support/processes.js";
import { connect, layoutError, openReader, openWriter, publishRange, range, readAll } from "./support/ends.js";
import { bareRing } from "./support/images.js";
import { generateLocal } from "./support/schemas.js";

const bare = await generateLocal("bare.yaml");
const own = await generateLocal("own.yaml");

const PAD = 0xffffffff;
const lengths = (reader) => readAll(reader, (bytes) => bytes.length);

describe("the oldest record is intact until the producer's reach passes it", () => {
  const item = (n) => ({ n });
  const blob = () => new Uint8Array(4);

  // Slots take 4 bytes here, and frames 8.
  test.for([
    ["slots, with one in flight", "Slots", item, 32, 8 - 1, 1],
    ["slots, with three in flight", "WideSlots", item, 32, 8 - 3, 1],
    ["flat frames, with a pad and a frame in flight", "Frames", item, 128, (128 - 2 * 8) / 8, 8],
    ["bytes, with twice a quarter of the ring in flight", "Blobs", blob, 128, (128 - 2 * 32) / 8, 8],
    ["bytes, with twice in_flight", "BoundedBlobs", blob, 128, (128 - 2 * 16) / 8, 8],
    ["bytes, as far as they are claimed", "ClaimedBlobs", blob, 128, 128 / 8, 8],
  ])("on %s", async ([, name, make, capacity, most, stride]) => {
    const { reader, writer, losses } = await connect(bare[name], bareRing(capacity));
    const publish = (count) => range(0, count).forEach((n) => writer.publish(make(n)));
    publish(most);
    expect({ count: readAll(reader).length, losses }).toEqual({ count: most, losses: [] });

    publish(most + 1);
    expect(readAll(reader)).toEqual([]);
    const lost = (most + 1) * stride;
    expect(losses).toEqual([{ reason: "lapped", lost, unit: stride === 1 ? "slots" : "bytes" }]);
    publish(1);
    expect(readAll(reader)).toHaveLength(1);
    expect(reader.stats()).toMatchObject({ records: most + 1, losses: 1, lost, lag: 0 });
  });

  test("which a claim does before anything is published", async () => {
    const ring = bareRing(128);
    const { reader, writer, losses } = await connect(bare.ClaimedBlobs, ring);
    writer.publish(blob());
    ring.claimed = 132;
    expect(readAll(reader)).toEqual([]);
    expect(losses).toEqual([{ reason: "lapped", lost: 8, unit: "bytes" }]);
  });

  test.for([2 ** 32, 2 ** 32 + 8, 2 ** 40])("even if it is exactly %i bytes further on", async (distance) => {
    const ring = bareRing(128);
    const { reader, writer, losses } = await connect(bare.Frames, ring);
    writer.publish({ n: 1 });
    ring.published = distance;
    expect(readAll(reader)).toEqual([]);
    expect(losses).toEqual([{ reason: "lapped", lost: distance, unit: "bytes" }]);
  });
});

test.for([
  ["one slot", "Slots", 4],
  ["in_flight slots", "WideSlots", 12],
  ["two frames", "Frames", 16],
  ["twice in_flight bytes", "BoundedBlobs", 32],
])("a ring of only %s is refused", async ([, name, capacity]) => {
  const refused = expect.objectContaining({ name: "LayoutError", message: expect.stringContaining(name) });
  await expect(bare[name].openReader(bareRing(capacity).where)).rejects.toThrow(refused);
  await expect(bare[name].openWriter(bareRing(capacity).where)).rejects.toThrow(refused);
  await connect(bare[name], bareRing(capacity + 4));
});

describe("when the producer laps a handler", () => {
  async function lapping(topic) {
    const ends = await connect(topic, bareRing(32));
    publishRange(ends.writer, 0, 4);
    return { ...ends, lap: () => publishRange(ends.writer, 100, 108) };
  }

  test("copied records stay as they were", async () => {
    const { reader, losses, lap } = await lapping(bare.Slots);
    const seen = readAll(reader, (item) => (item.n === 0 && lap(), item.n));
    expect({ seen, losses }).toEqual({ seen: [0, 1, 2, 3], losses: [{ reason: "lapped", lost: 8, unit: "slots" }] });
  });

  test("poll starts no live record that is already overwritten, and reports the overrun", async () => {
    const { reader, losses, lap } = await lapping(bare.LiveSlots);
    const seen = readAll(reader, ({ n }) => (n === 1 && lap(), n));
    expect(seen).toEqual([0, 1]);
    expect(losses[0].reason).toBe("overrun");
    expect(losses.reduce((sum, { lost }) => sum + lost, 0)).toBeGreaterThanOrEqual(10);
    expect(reader.position).toBe(12n);
  });

  test.for([
    ["live", "LiveSlots", false, "overrun"],
    ["copied", "Slots", true, "lapped"],
  ])("batch.intact() tells whether a %s batch can still be trusted", async ([, name, intact, reason]) => {
    const { reader, losses, lap } = await lapping(bare[name]);
    const answers = [];
    reader.drain((batch) => {
      Array.from(batch);
      answers.push(batch.intact());
      lap();
      answers.push(batch.intact());
    });
    readAll(reader);
    expect([answers, losses[0].reason]).toEqual([[true, intact], reason]);
  });

  test("there is no overrun if the producer stops short of what was lent", async () => {
    const { reader, writer, losses } = await lapping(bare.LiveSlots);
    const seen = readAll(reader, ({ n }) => (n === 0 && publishRange(writer, 4, 7), n));
    expect({ seen, losses }).toEqual({ seen: range(0, 7), losses: [] });
  });
});

describe("a writer at the end of the ring", () => {
  async function nearEnd(topic) {
    const ring = bareRing(128);
    ring.published = ring.claimed = 120;
    return { ring, ...(await connect(topic, ring)) };
  }

  test.for([
    ["alone", (_, write) => write()],
    ["in a batch", (writer, write) => writer.batch(write)],
  ])("publishes the pad before it starts the record, %s, if there is no claimed cursor", async ([, run]) => {
    const { ring, reader, writer } = await nearEnd(bare.BoundedBlobs);
    let during;
    run(writer, () => writer.write(12, () => ((during = [ring.published, ring.data.readUInt32LE(120)]), 12)));
    expect(during).toEqual([128, PAD]);
    expect(lengths(reader)).toEqual([12]);
  });

  test("claims and publishes the pad with the record if there is one, and newest is the record", async () => {
    const { ring, reader, writer } = await nearEnd(bare.ClaimedBlobs);
    let during;
    writer.write(12, () => ((during = [ring.published, ring.claimed]), 12));
    expect(during).toEqual([120, 144]);
    expect([ring.published, ring.newest, ring.data.readUInt32LE(120)]).toEqual([144, 128, PAD]);
    expect(lengths(reader)).toEqual([12]);
  });

  test("needs no pad for a frame that ends exactly there", async () => {
    const { ring, writer } = await nearEnd(bare.BoundedBlobs);
    writer.publish(new Uint8Array(4));
    expect(ring.published).toBe(128);
  });
});

test("a frame larger than in_flight is refused", async () => {
  const { reader, writer } = await connect(bare.BoundedBlobs, bareRing(128));
  expect(() => writer.publish(new Uint8Array(13))).toThrow(layoutError("OUT_OF_RANGE", "BoundedBlobs", 13));
  writer.publish(new Uint8Array(12));
  expect(lengths(reader)).toEqual([12]);
});

test("a batch of frames stays within in_flight of the cursor", async () => {
  const ring = bareRing(128);
  const { writer } = await connect(bare.BoundedBlobs, ring);
  const ahead = [];
  writer.batch(() => range(1, 40).forEach((n) => writer.write(4, () => (ahead.push(8 * n - ring.published), 4))));
  expect(Math.max(...ahead)).toBe(16);
});

test("claimed never decreases after a shorter record, a throw or a resume, and no padding is left behind", async () => {
  const ring = bareRing(256);
  const { reader, writer } = await connect(bare.ClaimedBlobs, ring);
  const cursors = [];
  const note = () => cursors.push([ring.published, ring.claimed]);

  writer.write(44, () => 4);
  note();
  expect(() => writer.write(52, () => expect.unreachable("abandoned"))).toThrow("abandoned");
  note();
  writer.publish(new Uint8Array(0));
  note();
  writer.close();
  (await openWriter(bare.ClaimedBlobs, ring.where)).publish(new Uint8Array(1));
  note();

  expect(cursors).toEqual([
    [8, 48],
    [8, 64],
    [12, 64],
    [20, 64],
  ]);
  expect(lengths(reader)).toEqual([4, 0, 1]);
});

test("a batch longer than a ring with a claimed cursor loses nothing silently", async () => {
  const { reader, writer, losses } = await connect(own.Dropping);
  const seen = [];
  writer.batch(() => {
    for (const n of range(0, 50)) {
      writer.publish({ n });
      if (n % 11 === 10) seen.push(...readAll(reader, (item) => item.n - Number(reader.position)));
    }
  });
  seen.push(...readAll(reader, (item) => item.n - Number(reader.position)));
  expect(seen.filter((error) => error !== 0)).toEqual([]);
  expect(losses.reduce((sum, { lost }) => sum + lost, seen.length)).toBe(50);
});

describe("a reader joins", () => {
  async function joining(topic, capacity, count, from) {
    const { where } = bareRing(capacity);
    const writer = await openWriter(topic, where);
    publishRange(writer, 0, count);
    const { reader, losses } = await openReader(topic, { ...where, from });
    const seen = readAll(reader);
    writer.publish({ n: count });
    expect({ next: readAll(reader), losses }).toEqual({ next: [count], losses: [] });
    return seen;
  }

  test.for([undefined, "latest"])("at the cursor when from is %s", async (from) => {
    expect(await joining(bare.Slots, 32, 3, from)).toEqual([]);
  });

  test.for([
    ["the first slot, if nothing has wrapped", "Slots", 32, 3, 0],
    ["the oldest intact slot", "Slots", 32, 20, 13],
    ["the oldest slot that is clear of in_flight", "WideSlots", 32, 20, 15],
    ["the first frame, if nothing has wrapped", "Frames", 128, 5, 0],
    ["the start of the current lap", "Frames", 128, 35, 32],
    ["the cursor, if the lap's start may be overwritten", "Frames", 128, 31, 31],
  ])("from earliest at %s", async ([, name, capacity, count, first]) => {
    expect(await joining(bare[name], capacity, count, "earliest")).toEqual(range(first, count));
  });
});

test("without onLoss the first loss is a process warning, and later ones are only counted", async () => {
  const { exited } = startScript(`
    import { Dropping } from "${own.$url}";
    const buffer = new SharedArrayBuffer(Dropping.byteLength());
    const [writer, reader] = [await Dropping.openWriter({ buffer }), await Dropping.openReader({ buffer })];
    for (let n = 1; n <= 60; n++) {
      writer.publish({ n });
      if (n % 20 === 0) reader.poll(() => {});
    }
    console.log(JSON.stringify(reader.stats()));`);
  const { code, stdout, stderr } = await exited;
  expect(code, stderr).toBe(0);
  expect(JSON.parse(stdout)).toMatchObject({ losses: 3, lost: 60 });
  expect(stderr.match(/Warning: .*/g)).toEqual([expect.stringContaining("Dropping")]);
});
