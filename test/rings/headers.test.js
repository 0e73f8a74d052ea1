import { readFileSync } from "node:fs";
import { crc32 } from "node:zlib";
import { describe, expect, test } from "vitest";
import { generateFixture } from "../support/generate.js";
import { scratchRing } from "../support/scratch.js";
import { connect, hex, layoutError, openWriter, range, readAll } from "./support/ends.js";
import { bareRing } from "./support/images.js";
import { generateLocal } from "./support/schemas.js";

const { StampedFrames, Stamp, Ticks } = await generateFixture("ticks.yaml");
const { Envelopes, SealedBlobs } = await generateLocal("bare.yaml");

const BYTE = Uint8Array.of(7);
const stamps = (reader) => readAll(reader, (_, header) => Stamp.toObject(header));

describe("a record header", () => {
  test("is filled with the length, a sequence from 0 and both clocks", async () => {
    const { reader, writer } = await connect(StampedFrames);
    const before = { real: Date.now(), monotonic: process.hrtime.bigint() };
    for (const length of [3, 0, 9]) writer.publish(new Uint8Array(length));
    const after = { real: Date.now(), monotonic: process.hrtime.bigint() };

    const headers = stamps(reader);
    expect(headers.map(({ len, kind, seq }) => [len, kind, seq])).toEqual([
      [3, 0, 0n],
      [0, 0, 1n],
      [9, 0, 2n],
    ]);
    for (const { kernel_ns, user_ns } of headers) {
      expect(user_ns).toBeGreaterThanOrEqual(before.monotonic);
      expect(user_ns).toBeLessThanOrEqual(after.monotonic);
      expect(Number(kernel_ns) / 1e6).toBeGreaterThan(before.real - 5);
      expect(Number(kernel_ns) / 1e6).toBeLessThan(after.real + 5);
    }
  });

  test("keeps the values that it is given, zero too, for that record only", async () => {
    const { reader, writer } = await connect(StampedFrames);
    writer.publish(BYTE);
    writer.publish(BYTE, { kind: 4, seq: 0n, user_ns: 5n });
    writer.publishBytes(BYTE, { kernel_ns: 0n });
    writer.write(1, (_, header) => {
      header.kind = 6;
      header.user_ns = 0n;
      return 1;
    });
    await writer.send(BYTE, { kind: 8 });
    writer.tryPublish(BYTE, { kind: 9 });
    expect(stamps(reader).slice(1)).toMatchObject([
      { kind: 4, seq: 0n, user_ns: 5n },
      { kind: 0, kernel_ns: 0n },
      { kind: 6, user_ns: 0n },
      { kind: 8 },
      { kind: 9 },
    ]);
  });

  test("can be forwarded with its record", async () => {
    const [from, to] = [await connect(StampedFrames), await connect(StampedFrames)];
    from.writer.publish(BYTE, { kind: 3, seq: 40n, kernel_ns: 1n, user_ns: 2n });
    from.reader.poll((bytes, header) => to.writer.publish(bytes, header));
    expect(stamps(to.reader)).toEqual([{ len: 1, kind: 3, seq: 40n, kernel_ns: 1n, user_ns: 2n }]);
  });

  test("may not carry the value that marks padding, since readers would skip the record", async () => {
    const { reader, writer } = await connect(StampedFrames);
    expect(() => writer.publish(BYTE, { kind: 1 })).toThrow(/pad/i);
    writer.publish(BYTE);
    expect(stamps(reader)).toMatchObject([{ kind: 0, seq: 0n }]);
  });

  test("spends no sequence number on a pad or a fill that throws", async () => {
    const { reader, writer } = await connect(StampedFrames, { writer: { bufferSize: 1000 } });
    const seen = range(0, 60).flatMap((n) => {
      expect(() => writer.write(8, () => expect.unreachable("abandoned"))).toThrow("abandoned");
      writer.publish(new Uint8Array(n));
      return stamps(reader).map(({ seq }) => Number(seq));
    });
    expect(seen).toEqual(range(0, 60));
  });

  test.for([
    ["byte records, before a wrap", StampedFrames, () => ({ name: scratchRing().name, bufferSize: 1000 }), 3],
    ["byte records, after a wrap", StampedFrames, () => ({ name: scratchRing().name, bufferSize: 1000 }), 31],
    ["slots", Envelopes, () => bareRing(64).where, 7],
  ])("goes on with its sequence when a writer resumes %s", async ([, topic, place, count]) => {
    const { bufferSize, ...where } = place();
    const { reader, writer } = await connect(topic, { where, writer: bufferSize && { bufferSize } });
    for (let n = 0; n < count; n++) {
      writer.publish(BYTE);
      readAll(reader);
    }
    writer.close();
    (await openWriter(topic, where)).publish(BYTE);
    expect(readAll(reader, (_, header) => Number(header.seq))).toEqual([count]);
  });

  test("follows the loop as batch.header, and expires with the record", async () => {
    const { reader, writer } = await connect(StampedFrames);
    for (const kind of [2, 3]) writer.publish(BYTE, { kind });
    const kinds = [];
    let kept;
    reader.drain((batch) => Array.from(batch, () => kinds.push((kept = batch.header).kind)));
    expect(kinds).toEqual([2, 3]);
    expect(() => kept.kind).toThrow(layoutError("VIEW_EXPIRED"));
  });

  test("says how much of a slot is used", async () => {
    const ring = bareRing(64);
    const { reader, writer } = await connect(Envelopes, ring);
    writer.publish(Uint8Array.of(1, 2, 3), { channel: 9 });
    writer.publish(new Uint8Array(8).fill(4));
    expect(() => writer.publish(new Uint8Array(9))).toThrow(layoutError("OUT_OF_RANGE"));
    expect(hex(ring.data.subarray(0, 11))).toBe("0300" + "0900" + "00000000" + "010203");
    expect(readAll(reader, hex)).toEqual(["010203", "0404040404040404"]);
  });

  test("holds the payload's CRC32, and a mismatch loses that record alone", async () => {
    const ring = bareRing(256);
    const { reader, writer, losses } = await connect(SealedBlobs, ring);
    const payloads = ["123456789", "damaged", "x".repeat(150)].map((text) => Buffer.from(text));
    for (const payload of payloads) writer.publish(payload);
    expect([4, 36].map((at) => ring.data.readUInt32LE(at))).toEqual([0xcbf43926, crc32(payloads[2])]);
    ring.data[25] ^= 1;
    expect(readAll(reader, String)).toEqual([payloads[0], payloads[2]].map(String));
    expect(losses).toEqual([{ reason: "checksum", lost: 15, unit: "bytes" }]);
  });
});

test("both ends view the ring's header, until they close", async () => {
  const { name, path } = scratchRing();
  const { reader, writer } = await connect(Ticks, { where: { name } });
  const header = reader.header;
  for (const { magic, version, buffer_size } of [header, writer.header]) {
    expect([magic, version, buffer_size]).toEqual([0x52494e47464d5431n, 1, 65536]);
  }
  expect(hex(readFileSync(path).subarray(0, 16))).toBe("31544d46474e4952" + "01000000" + "00000100");
  reader.close();
  expect(() => header.version).toThrow(expect.objectContaining({ name: "LayoutError" }));
});
