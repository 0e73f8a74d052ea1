// These need no Aeron: the files of test/vectors/aeron stand in for its driver.
import { truncateSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { SCALE, SEED } from "../support/scale.js";
import { scratchFolder } from "../support/scratch.js";
import { FIRST_FRAME_AT, METADATA_AT, patch, peek, recordedDriver, TERM, vector } from "./recorded-driver.js";
import { blobAt, Blobs, checker, opened, range, until, withCode } from "./streams.js";

const [COUNT, LONGEST] = [11, 4000];
const PUBLISHED_ON = "aeron:ipc?term-length=64k|init-term-id=7|term-id=9|term-offset=53248";
const UDP = "aeron:udp?endpoint=127.0.0.1:24325|interface=127.0.0.1";
const [IMAGE_AVAILABLE, PUBLICATION_READY] = [0xf02, 0xf06];

const typesOf = (commands) => commands.map((command) => command.readInt32LE(4));
const int32 = (value) => Buffer.from(Int32Array.of(value).buffer);

/** Where each frame of a log is, from the first message on. */
function framesOf(log) {
  const frames = [];
  for (
    let at = FIRST_FRAME_AT, length;
    (length = log.readInt32LE(at)) > 0;
    at = (at + ((length + 31) & -32)) % (3 * TERM)
  ) {
    frames.push({ at, length, flags: log[at + 5], isPadding: log[at + 6] === 0 });
  }
  return frames;
}

/** The numbers of the messages that it reads, each checked, and what it loses. */
async function readAll({ dir }, options) {
  const [seqs, losses] = [[], []];
  const reader = await opened(Blobs.openReader({ dir, onLoss: ({ reason }) => losses.push(reason), ...options }));
  reader.poll((view) => {
    const bytes = Buffer.from(view.toBytes());
    expect(bytes.equals(blobAt(bytes[0], LONGEST))).toBe(true);
    seqs.push(bytes[0]);
  });
  return { reader, seqs, losses };
}

test.for([
  ["ipc-subscriber", "aeron:ipc"],
  ["udp-subscriber", UDP],
])("%s asks as the C client does, reads every message, and leaves", async ([name, channel]) => {
  const driver = recordedDriver(name);
  const reader = await opened(Blobs.openReader({ dir: driver.dir, channel }));
  expect(driver.commands()).toEqual([vector(name, "command.bin")]);
  const valueOf = (label) => peek(driver.cnc, driver.places.valueOf(label), 8).readBigInt64LE();
  const [start, { lag }] = [valueOf("sub-pos"), reader.stats()];
  expect(reader.poll(checker(LONGEST))).toBe(COUNT);
  expect([valueOf("sub-pos"), start + BigInt(lag)]).toEqual([valueOf("pub-pos"), valueOf("pub-pos")]);
  reader.close();
  expect(typesOf(driver.commands())).toEqual([4, 5, 11]);
});

test("a publisher asks as the C client does, and leaves the same bytes in its log", async () => {
  const driver = recordedDriver("publisher");
  const writer = await opened(Blobs.openWriter({ dir: driver.dir, channel: PUBLISHED_ON }));
  expect(driver.commands()).toEqual([vector("publisher", "command.bin")]);
  for (const seq of range(0, COUNT)) {
    const bytes = blobAt(seq, LONGEST);
    if (seq % 2) writer.publish(bytes);
    else writer.write(bytes.length, (editor) => (editor.set(bytes), bytes.length));
  }
  const expected = vector("publisher", "terms-after.br");
  // The C client leaves a full term's tail beyond its end, which means the same as at its end.
  expect(expected.readInt32LE(METADATA_AT + 16)).toBeGreaterThan(TERM);
  expected.writeInt32LE(TERM, METADATA_AT + 16);
  expect(peek(driver.log, 0, expected.length).findIndex((byte, at) => byte !== expected[at])).toBe(-1);

  while (writer.tryPublish(blobAt(0, LONGEST)));
  expect(writer.stats().lag).toBe(TERM / 2);
  writer.close();
  expect(typesOf(driver.commands())).toEqual([3, 2, 11]);
});

test("the heartbeat goes on while JavaScript is busy, and not in a counter that was taken away", async () => {
  const { dir, cnc, places } = recordedDriver("ipc-subscriber");
  const reader = await opened(Blobs.openReader({ dir }));
  const [value, key] = [places.valueOf("client-heartbeat: id=1"), places.metadataOf("client-heartbeat: id=1") + 16];
  const beats = (ms) => {
    const before = peek(cnc, value, 8);
    for (const end = performance.now() + ms; performance.now() < end;)
      if (!peek(cnc, value, 8).equals(before)) return true;
    return false;
  };
  expect(beats(30_000)).toBe(true);
  patch(cnc, key, Buffer.alloc(16));
  beats(20);
  expect(beats(250)).toBe(false);
  patch(cnc, places.metadataOf("sub-pos") + 16, Buffer.alloc(16));
  expect(() => reader.poll(() => {})).toThrow(withCode("EVICTED", "dropped this client"));
});

test("a position is not stored in a counter that was taken away during a handler", async () => {
  const { dir, cnc, places } = recordedDriver("ipc-subscriber");
  const reader = await opened(Blobs.openReader({ dir }));
  const before = peek(cnc, places.valueOf("sub-pos"), 8);
  expect(reader.poll(() => void patch(cnc, places.metadataOf("sub-pos") + 16, int32(99)))).toBe(1);
  expect(peek(cnc, places.valueOf("sub-pos"), 8)).toEqual(before);
});

describe("a driver that cannot be used", () => {
  const stale = (beat) => (files, places) => files.before.writeBigInt64LE(BigInt(beat), places.heartbeat);
  test.for([
    ["RING_NOT_FOUND", "is dead or stopped", stale(Date.now() - 60_000)],
    ["RING_NOT_FOUND", "has shut down", stale(-1)],
    ["RING_NOT_FOUND", "is still starting", stale(0)],
    ["RING_NOT_FOUND", "is still starting", ({ before }) => before.writeInt32LE(0, 0)],
    ["LAYOUT_MISMATCH", "version 1.2.0", ({ before }) => before.writeUInt8(1, 2)],
    ["CORRUPT_RING", "only 100 bytes", (files) => (files.before = files.before.subarray(0, 100))],
    ["CORRUPT_RING", "cannot lie in", (files) => (files.before = files.before.subarray(0, 3 * 2 ** 20))],
    ["CORRUPT_RING", "cannot lie in", ({ before }) => before.writeInt32LE(-128, 12)],
    ["CORRUPT_RING", "no power of two", ({ before }) => before.writeInt32LE(2 ** 20, 4)],
  ])("is %s: %s", async ([code, message, damage]) => {
    const { dir } = recordedDriver("ipc-subscriber", damage);
    for (const open of ["openReader", "openWriter"])
      await expect(Blobs[open]({ dir })).rejects.toThrow(withCode(code, message));
  });

  test("is looked for in AERON_DIR, and waited for until the signal", async () => {
    const dir = join(scratchFolder(), "none");
    vi.stubEnv("AERON_DIR", dir);
    onTestFinished(() => vi.unstubAllEnvs());
    await expect(Blobs.openReader()).rejects.toThrow(withCode("RING_NOT_FOUND", `${dir} is not running`));
    await expect(Blobs.openWriter({ timeout: Infinity, signal: AbortSignal.timeout(30) })).rejects.toThrow(/abort/);
  });

  test("is TIMEOUT if it is alive and gives no answer", async () => {
    const { dir, cnc, places } = recordedDriver("ipc-subscriber", (files) => (files.after = undefined));
    const beat = () => patch(cnc, places.heartbeat, Buffer.from(BigInt64Array.of(BigInt(Date.now())).buffer));
    const beating = setInterval(beat, 1);
    onTestFinished(() => clearInterval(beating));
    beat();
    await expect(Blobs.openReader({ dir, driverTimeout: 300, timeout: 60_000 })).rejects.toThrow(withCode("TIMEOUT"));
  });

  test("is NO_SPACE if it has no room for a log", async () => {
    const { dir } = recordedDriver("publisher", ({ after }, places) => {
      // The reply becomes a refusal with the same id.
      const at = places.noticeOf(PUBLICATION_READY);
      after.writeInt32LE(0xf01, at - 4);
      Buffer.concat([int32(12), int32(4), Buffer.from("full")]).copy(after, at + 8);
    });
    await expect(Blobs.openWriter({ dir })).rejects.toThrow(withCode("NO_SPACE", "refused stream 1001 .*: full$"));
  });

  test("is left if it never answers", async () => {
    const driver = recordedDriver("ipc-subscriber", (files) => (files.after = undefined));
    const stop = new AbortController();
    const opening = Blobs.openReader({ dir: driver.dir, signal: stop.signal });
    await until(() => expect(driver.commands()).toHaveLength(1));
    stop.abort(new Error("enough"));
    await expect(opening).rejects.toThrow("enough");
    expect(typesOf(driver.commands())).toEqual([4, 11]);
  });
});

test.for([
  [{ directory: "/tmp" }, '"directory" is unknown'],
  [{ dir: "" }, "dir to be a path"],
  [{ stream: 2 ** 31 }, "stream to be a signed 32-bit integer"],
  [{ channel: 5 }, "channel to be a string"],
  [{ driverTimeout: -1 }, "driverTimeout"],
])("the option %o is refused", async ([options, message]) => {
  for (const open of ["openReader", "openWriter"]) {
    await expect(Blobs[open]({ dir: scratchFolder(), ...options })).rejects.toThrow(
      withCode("INVALID_ARGUMENT", message),
    );
  }
});

describe("damage", () => {
  const inLog =
    (at, value) =>
    ({ log }) =>
      log.writeInt32LE(value, at);
  const inNotice =
    (type, at, value) =>
    ({ after }, places) =>
      after.writeInt32LE(value, places.noticeOf(type) + at);

  test.for([
    ["terms of 1000 bytes", inLog(METADATA_AT + 276, 1000)],
    ["terms of 131072 bytes", inLog(METADATA_AT + 276, 2 * TERM)],
    ["its MTU is 0", inLog(METADATA_AT + 272, 0)],
    ["only 64 bytes", (files) => (files.log = files.log.subarray(0, 64))],
    ["does not exist", (files) => (files.log = undefined)],
    ["is no frame", inLog(FIRST_FRAME_AT, 31)],
    ["is no frame", inLog(FIRST_FRAME_AT, 2 ** 31 - 1)],
    ["is no frame", inLog(FIRST_FRAME_AT + 4, 0x3c000)],
    ["is no frame", inLog(FIRST_FRAME_AT + 8, 0)],
    ["is no frame", inLog(FIRST_FRAME_AT + 20, 6)],
    ["no frame can be at position 7", ({ after }, places) => after.writeInt32LE(7, places.valueOf("sub-pos"))],
    ["no counter 99999", inNotice(IMAGE_AVAILABLE, 24, 99999)],
    ["is cut short", inNotice(IMAGE_AVAILABLE, 28, 4096)],
    ["damaged cnc.dat", inNotice(IMAGE_AVAILABLE, -8, 2 ** 30)],
  ])("is named to a reader, which leaves: %s", async ([message, damage]) => {
    const driver = recordedDriver("ipc-subscriber", damage);
    await expect(readAll(driver)).rejects.toThrow(withCode("CORRUPT_RING", message));
    expect(typesOf(driver.commands()).at(-1)).toBe(11);
  });

  test.for([
    ["no limit of ours", inNotice(PUBLICATION_READY, 24, 0)],
    ["no frame can be at", inLog(METADATA_AT + 16, 5)],
    ["no frame can be at", inLog(METADATA_AT + 24, -1)],
  ])("is named to a writer: %s", async ([message, damage]) => {
    const { dir } = recordedDriver("publisher", damage);
    await expect(Blobs.openWriter({ dir })).rejects.toThrow(withCode("CORRUPT_RING", message));
  });

  test.for(["log", "cnc"])("by truncating the %s is named", async (file) => {
    const driver = recordedDriver("ipc-subscriber");
    const reader = await opened(Blobs.openReader({ dir: driver.dir }));
    truncateSync(driver[file]);
    expect(reader.wait(30_000)).toBe(true);
    expect(() => [reader.poll(() => {}), reader.poll(() => {})]).toThrow(withCode("CORRUPT_RING", "truncated"));
  });

  test("by more notices than the driver keeps is named", async () => {
    const { dir, cnc, places } = recordedDriver("ipc-subscriber");
    const { reader } = await readAll({ dir });
    for (const cursor of [0, 8, 16]) patch(cnc, places.noticeTail + cursor, int32(2 ** 21));
    expect(() => reader.poll(() => {})).toThrow(withCode("EVICTED", "may have been missed"));
  });

  const frames = framesOf(vector("ipc-subscriber", "publications/4.logbuffer.br"));
  const middle = frames.findIndex(({ flags }) => flags === 0);
  const broken = frames.slice(0, middle).filter(({ flags, isPadding }) => flags & 0x40 && !isPadding).length;
  const allBut = range(0, COUNT).filter((seq) => seq !== broken);
  const pad = ({ log }) => log.writeUInt16LE(0, frames[middle].at + 6);

  test("by a publisher that died in a message loses only that", async () => {
    expect(await readAll(recordedDriver("ipc-subscriber", pad))).toMatchObject({ seqs: allBut, losses: ["abandoned"] });
  });

  test("by a gap in a message loses only that, and a term's own padding is no gap", async () => {
    const driver = recordedDriver("udp-subscriber", (files) => [
      pad(files),
      files.log.writeUInt8(0, METADATA_AT + 491),
    ]);
    expect(await readAll(driver)).toMatchObject({ seqs: allBut, losses: ["lapped"] });
  });

  test("is not what joining in the middle of a message is", async () => {
    const join = ({ after }, places) => after.writeInt32LE(frames[middle].at, places.valueOf("sub-pos"));
    expect(await readAll(recordedDriver("ipc-subscriber", join))).toMatchObject({
      seqs: range(broken + 1, COUNT),
      losses: [],
    });
  });

  test("to a frame's header never takes a message away unnoticed", async () => {
    const word = fc.record({ frame: fc.constantFrom(...frames), at: fc.constantFrom(0, 4, 8, 20), bit: fc.nat(31) });
    const property = fc.asyncProperty(word, async ({ frame, at, bit }) => {
      // An aborted claim is a message that was turned into padding, so that bit alone shows nothing.
      fc.pre(at !== 4 || bit !== 16);
      // Nor does a first frame that begins no message.
      fc.pre(at !== 4 || bit !== 15 || frame !== frames[0]);
      const flip = ({ log }) => log.writeInt32LE(log.readInt32LE(frame.at + at) ^ (1 << bit), frame.at + at);
      const reader = await Blobs.openReader({ dir: recordedDriver("ipc-subscriber", flip).dir });
      try {
        const count = reader.poll(() => {});
        if (count < COUNT && reader.stats().losses === 0) expect(reader.stats().lag).toBeGreaterThan(0);
      } catch (error) {
        expect(error).toEqual(withCode(expect.stringMatching(/CORRUPT_RING|RECORDS_LOST/)));
      } finally {
        reader.close();
      }
    });
    await fc.assert(property, { seed: SEED, numRuns: 20 * SCALE });
  });
});
