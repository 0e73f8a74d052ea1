import { describe, expect, test } from "vitest";
import { generateFixture } from "../support/generate.js";
import { connect, hex, openReader, openWriter, range, readAll } from "./support/ends.js";
import { agronaFrames, agronaQueue } from "./support/images.js";

const agrona = await generateFixture("agrona.yaml");

const TYPE = { type: 1 };
const framesOf = (ring) => agronaFrames(ring.data, ring.consumed, ring.claimed);

describe.for(["OneToOne", "ManyToOne"])("on Agrona's %s ring", (name) => {
  async function at(position) {
    const ring = agronaQueue(256);
    ring.claimed = ring.consumed = ring.consumedCache = position;
    return { ring, ...(await connect(agrona[name], ring)) };
  }

  test("a claim is not a commit, whether its length is zero or negative", async () => {
    const ring = agronaQueue(256);
    const { reader, losses } = await openReader(agrona[name], ring.where);
    ring.claimed = 16;
    ring.data.set([7, 0, 0, 0, 0xab], 4);
    const seen = [0, -9, 9].map((length) => (ring.data.writeInt32LE(length), readAll(reader, hex)));
    expect({ seen, losses, consumed: ring.consumed }).toEqual({ seen: [[], [], ["ab"]], losses: [], consumed: 16 });
  });

  test("a record is not delivered while it is being filled", async () => {
    const { reader, writer } = await at(0);
    writer.write(1, () => (expect(readAll(reader)).toEqual([]), 1));
    expect(readAll(reader, hex)).toEqual(["00"]);
  });

  test("the unused part of a claim, and an abandoned claim, become padding", async () => {
    const { ring, reader, writer, losses } = await at(0);
    writer.write(40, (bytes, header) => ((header.type = 1), bytes.writeUInt8(0xaa, 0), 1));
    expect(() => writer.write(20, () => expect.unreachable("abandoned"))).toThrow("abandoned");
    writer.publish(Uint8Array.of(0xbb), TYPE);
    expect(framesOf(ring)).toEqual([
      { position: 0, type: 1, payload: "aa" },
      { position: 16, padding: 32 },
      { position: 48, padding: 32 },
      { position: 80, type: 1, payload: "bb" },
    ]);
    expect({ seen: readAll(reader, hex), losses }).toEqual({ seen: ["aa", "bb"], losses: [] });
  });

  test("a record that would straddle the end follows a pad", async () => {
    const { ring, reader, writer } = await at(240);
    writer.publish(new Uint8Array(9), TYPE);
    expect(framesOf(ring)).toMatchObject([{ position: 240, padding: 16 }, { position: 256 }]);
    expect(readAll(reader, () => reader.position)).toEqual([256n]);
  });

  test("consumed_cache stays within a lap of claimed, and never passes consumed", async () => {
    const { ring, reader, writer } = await at(2 ** 31 - 512);
    for (const n of range(0, 200)) {
      writer.publish(new Uint8Array(n % 20), TYPE);
      expect(ring.claimed - ring.consumedCache).toBeLessThanOrEqual(256);
      expect(ring.consumedCache).toBeLessThanOrEqual(ring.consumed);
      if (n % 3 === 0) readAll(reader);
    }
  });
});

test("a clearing consumer zeroes exactly what it has consumed, pads included", async () => {
  const ring = agronaQueue(256);
  ring.claimed = ring.consumed = 232;
  const { reader, writer } = await connect(agrona.ManyToOne, ring);
  for (const n of range(1, 4)) writer.publish(new Uint8Array(8).fill(n), TYPE);
  const expected = Buffer.alloc(256);
  ring.data.copy(expected, 16, 16, 32);
  expect(reader.poll(() => {}, 2)).toBe(2);
  expect(hex(ring.data)).toBe(hex(expected));
  expect(ring.consumed).toBe(272);
});

test("a clearing producer zeroes the next header, and keeps room to do so", async () => {
  const ring = agronaQueue(256);
  ring.data.fill(0x11, 8);
  const { reader, writer } = await connect(agrona.OneToOne, ring);
  let count = 0;
  while (writer.tryPublish(new Uint8Array(0), TYPE)) expect(ring.data.readInt32LE(8 * ++count)).toBe(0);
  expect([count, readAll(reader).length]).toEqual([31, 31]);
});

test("a sole writer that resumes pads the claim that was left open", async () => {
  const ring = agronaQueue(256);
  ring.claimed = 24;
  ring.data.writeInt32LE(-20);
  const { reader, losses } = await openReader(agrona.OneToOne, ring.where);
  (await openWriter(agrona.OneToOne, ring.where)).publish(Uint8Array.of(5), TYPE);
  expect(framesOf(ring)).toEqual([
    { position: 0, padding: 24 },
    { position: 24, type: 1, payload: "05" },
  ]);
  expect({ seen: readAll(reader, hex), losses }).toEqual({ seen: ["05"], losses: [] });
});
