import { copyFileSync, readFileSync, renameSync, rmSync, statSync, truncateSync, writeFileSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import fc from "fast-check";
import { decode, record, replay } from "layoutgen/tools";
import { expect, test } from "vitest";
import { layoutError, openReader, range, readAll } from "../rings/support/ends.js";
import { parseLines } from "../support/cli.js";
import { generate } from "../support/generate.js";
import { startScript } from "../support/processes.js";
import { SCALE, SEED } from "../support/scale.js";
import { projectPath, scratchRing } from "../support/scratch.js";
import { all } from "../tools/support.js";
import { desk, flipBit, newer, readRecording, SCHEMA, topics } from "./support.js";

const COUNT = 30_000;

/** Records of many lengths, in a journal of several files and in one file, each with several chunks. */
async function recordedTwice() {
  const feed = await desk("Large");
  const file = feed.path("day.mcap");
  feed.publish(COUNT);
  await record(feed.address, file, { observe: true, limit: COUNT });
  await feed.record(COUNT, { roll: "200kB" });
  return { ...feed, file };
}

test("a reader gives the ring's own positions, and any two of them select just the records between", async () => {
  const { topic, file, journal, read, path } = await recordedTwice();
  const { positions } = await read();
  const sizeOf = (n) => Math.ceil((8 + 6 + ((n * 7) % 23)) / 8) * 8;
  expect(positions.slice(1).map((each, n) => Number(each - positions[n]))).toEqual(range(0, COUNT - 1).map(sizeOf));
  expect(positions[0] % 10n ** 20n).toBe(0n);
  writeFileSync(path("open.mcap"), readFileSync(file).subarray(0, -40));

  const index = fc.integer({ min: 0, max: COUNT - 1 });
  const property = fc.asyncProperty(
    index,
    fc.nat(3000),
    fc.boolean(),
    fc.boolean(),
    async (first, count, isBare, isInside) => {
      const end = Math.min(COUNT - 1, first + count);
      const at = (n) => (positions[n] - BigInt(isInside && n > 0)) % (isBare ? 10n ** 20n : 10n ** 60n);
      for (const recording of [file, journal, path("open.mcap")]) {
        const expected = { numbers: range(first, end), positions: positions.slice(first, end), losses: [] };
        expect(await readRecording(topic, { recording, from: at(first), to: at(end) })).toEqual(expected);
      }
    },
  );
  await fc.assert(property, { seed: SEED, numRuns: 25 * SCALE });
});

test("a reader's position outside its handler is where another goes on, from its open to its end", async () => {
  const { topic, journal, read } = await recordedTwice();
  const { positions } = await read();
  const { reader } = await openReader(topic, { recording: journal });
  expect([reader.position, reader.finished, reader.wait()]).toEqual([positions[0], false, true]);
  reader.poll(() => undefined, 10_000);
  expect(() => reader.poll(() => JSON.parse("!"))).toThrow(SyntaxError);
  expect(reader.position).toBe(positions[10_000]);
  for await (const { n } of reader) if (n === 20_000) break;
  expect(reader.position).toBe(positions[20_000]);
  reader.skip();
  const { lag, unit } = reader.stats();
  await reader.subscribe(() => undefined);
  expect([reader.finished, reader.wait(), reader.stats().lag]).toEqual([true, false, 0]);
  expect([lag, unit]).toEqual([Number(reader.position - positions[20_001]), "bytes"]);
  expect(await read({ from: reader.position })).toMatchObject({ numbers: [], losses: [] });
});

test("times select what was recorded between them, for a reader and for replay", async () => {
  const feed = await desk("Sole");
  const times = [];
  for (let part = 0; part < 5; part++) {
    await setTimeout(3);
    times.push(new Date());
    await setTimeout(3);
    await feed.fill(40);
  }
  expect(await feed.read({ from: times[1], to: times[3] })).toMatchObject({ numbers: range(40, 120), losses: [] });
  expect(await feed.read({ from: new Date(0), to: times[0] })).toMatchObject({ numbers: [], losses: [] });
  const where = { name: scratchRing().name };
  await replay(feed.journal, where, { from: times[4], speed: Infinity });
  expect(readAll((await openReader(feed.topic, where)).reader)).toEqual(range(160, 200));

  for (const file of feed.files().slice(0, 4)) rmSync(file);
  expect(await feed.read()).toMatchObject({ numbers: range(80, 200), losses: [] });
  expect(await feed.read({ from: times[2] })).toMatchObject({ numbers: range(80, 200), losses: [] });
  expect(await feed.read({ from: times[1] })).toMatchObject({
    numbers: range(80, 200),
    losses: [{ reason: "pruned" }],
  });
  expect(await feed.read({ from: 75n })).toMatchObject({
    numbers: range(80, 200),
    losses: [{ reason: "pruned", lost: 5 }],
  });
});

test("decode shows positions and times, and takes them back, from a pipe too", async () => {
  const { file, run, refused, read, path } = await recordedTwice();
  const { positions } = await read();
  const [from, to] = [positions[20_000], positions[20_002]];
  const shown = parseLines(await run(["decode", "journal", "--from", from, "--to", to, "--positions"]));
  expect(shown).toMatchObject([20_000, 20_001].map((n) => ({ n, $position: String(positions[n]) })));
  expect(Math.abs(Date.parse(shown[0].$time) - Date.now())).toBeLessThan(600_000);
  const byTime = parseLines(await run(["decode", "journal", "--from", shown[0].$time, "--to", from + 1n]));
  expect(byTime.at(-1).n).toBe(20_000);
  for (const each of [from, from % 10n ** 20n]) {
    expect((await all(decode([readFileSync(file)], { from: each, to }))).map(({ n }) => n)).toEqual([20_000, 20_001]);
  }
  for (const time of ["2027-01-04T14:30", "2027-02-30"]) {
    expect(await refused(2, ["decode", "journal", "--from", time])).toMatch(/a time with its zone/);
  }
  await expect(all(decode(file, { from: new Date(1), to: new Date(0) }))).rejects.toThrow(/is later than/);
  await expect(all(decode(file, { schema: path("s.yaml"), type: "Note", from: 0n }))).rejects.toThrow(
    /needs a recording/,
  );
});

test("seeking reads nothing of what it passes, and a damaged index cannot make it pass too much", async () => {
  const { topic, file, journal, files, read } = await recordedTwice();
  const { positions } = await read();
  const from = positions[25_000];
  const late = { numbers: range(25_000, COUNT), losses: [] };
  const sound = readFileSync(file);
  const summary = Number(sound.readBigUInt64LE(sound.length - 28));
  for (let at = sound.length - 40; at > sound.length - 900 && at > summary; at -= Math.ceil(29 / SCALE)) {
    writeFileSync(file, sound);
    flipBit(file, () => at);
    const { reader } = await openReader(topic, { recording: file, from });
    reader.poll(({ n }) => expect(n).toBe(25_000), 1);
  }
  writeFileSync(file, sound);
  for (const at of range(1, 8)) flipBit(file, () => at * 60_000);
  flipBit(files()[0], () => 50_000);
  rmSync(files()[1]);
  for (const recording of [file, journal]) expect(await readRecording(topic, { recording, from })).toMatchObject(late);
});

const MISHAPS = {
  "is damaged: a chunk does not match": (file) => flipBit(file, () => 100_000),
  "was cut short": (file) => truncateSync(file, statSync(file).size >> 1),
  "is missing": (file) => rmSync(file),
  "is damaged, or is no file of a journal": (file) => truncateSync(file, 0),
  "is not an MCAP recording": (file) => writeFileSync(file, "something else entirely"),
  "was renamed": (file, { files }) => copyFileSync(files()[0], file),
  "belongs to another journal": async (file) => renameSync((await recordedTwice()).files()[1], file),
};

test.for(Object.keys(MISHAPS))("a file in the middle that %s is named", async (cause) => {
  const feed = await recordedTwice();
  const { topic, journal, files } = feed;
  const { positions } = await feed.read();
  const file = files()[1];
  const named = new RegExp(`${file} ${cause}`);
  await MISHAPS[cause](file, feed);

  const [losses, numbers] = [[], []];
  const reader = await topic.openReader({ recording: journal, onLoss: (loss) => losses.push([loss, numbers.length]) });
  await reader.subscribe(({ n }) => void numbers.push(n));
  const [[loss, before]] = losses;
  const after = numbers[before];
  expect([losses.length, numbers]).toEqual([1, [...range(0, before), ...range(after, COUNT)]]);
  expect(loss).toMatchObject({ file, lost: Number(positions[after] - positions[before]), unit: "bytes" });

  const strict = await topic.openReader({ recording: journal });
  await expect(strict.subscribe(() => undefined)).rejects.toThrow(named);
  expect(readAll(strict)).toEqual(range(after, COUNT));
  for (const each of [reader, strict]) each.close();
  await expect(all(decode(journal))).rejects.toThrow(named);
  expect((await feed.read({ from: positions[before] })).losses).toHaveLength(1);
  expect((await feed.read({ to: positions[before] })).losses).toEqual([]);
});

test("a journal that is being written is read up to where it was at the open", async () => {
  const feed = await desk("Large");
  await feed.startRecorder({ roll: "100kB" });
  feed.publish(1000);
  await feed.recorded();
  const { reader, losses } = await openReader(feed.topic, { recording: feed.journal });
  feed.publish(20_000);
  await feed.recorded();
  const numbers = readAll(reader);
  expect([numbers, reader.finished, losses]).toEqual([range(0, numbers.length), true, []]);
  expect([numbers.length >= 1000, numbers.length < 5000]).toEqual([true, true]);
});

test("a ring's own count is refused where the journal has had several rings", async () => {
  const feed = await desk("Sole");
  await feed.fill(10);
  await feed.makeAnew();
  await feed.fill(10);
  await expect(feed.read({ from: 5n })).rejects.toEqual(layoutError("INVALID_ARGUMENT", "several rings"));
  const { positions } = await feed.read();
  expect(await feed.read({ from: positions[10] })).toMatchObject({ numbers: range(10, 20), losses: [] });
  for (const from of [positions[9] + 1n, positions[9] + 50n, positions[10] - 1n]) {
    expect(await feed.read({ from })).toMatchObject({ numbers: range(10, 20), losses: [{ reason: "reset" }] });
  }
});

test("any topic reads a recording by the rule for upgrades, and refuses what it would misread", async () => {
  const feed = await desk("Framed");
  await feed.fill(3);
  const recording = feed.journal;
  const { reader } = await openReader(newer.Framed, { recording });
  expect(readAll(reader, ({ n, venue }, { length }) => [n, venue, length])).toEqual([
    [0, 1, 6],
    [1, 1, 13],
    [2, 1, 20],
  ]);
  const { Remote, Other } = await generate(`${SCHEMA.replace("kind: u32", "kind: i32").replace("Framed:", "Other:")}
  Remote: { payload: Note, nats: { subject: notes } }`);
  expect((await readRecording(Remote, { recording })).numbers).toEqual([0, 1, 2]);
  await expect(Other.openReader({ recording })).rejects.toEqual(layoutError("LAYOUT_MISMATCH", "record header"));
  await expect(topics.Indexed.openReader({ recording })).rejects.toEqual(
    layoutError("LAYOUT_MISMATCH", "another schema"),
  );
});

test("a recording with no positions counts its records", async () => {
  const { Quotes } = await generate(`
records: { Quote: { fields: { n: u32, price: f64, size: { repr: u32, default: 1 } } } }
topics: { Quotes: { payload: Quote, shm_ring: { on_overflow: block } } }`);
  const recording = projectPath("test/compatibility/frozen/0.2.0/recordings/upgraded.mcap");
  const { numbers, positions, losses } = await readRecording(Quotes, { recording });
  expect([positions, losses]).toEqual([[0n, 1n, 2n], [{ reason: "evicted", lost: 102, unit: "slots" }]]);
  expect((await readRecording(Quotes, { recording, from: 2n })).numbers).toEqual(numbers.slice(2));
});

test("wrong options and paths are refused at the open", async () => {
  const { topic, folder, path, where } = await desk("Sole");
  const refusals = [
    [{ recording: path("none") }, "SYSTEM_ERROR", "no such file"],
    [{ recording: folder }, "CORRUPT_RECORDING", "holds no journal"],
    [{ recording: path("s.yaml") }, "CORRUPT_RECORDING", "not an MCAP recording"],
    [{ recording: folder, from: 5 }, "INVALID_ARGUMENT", "bigint"],
    [{ recording: folder, from: new Date("then") }, "INVALID_ARGUMENT", "valid Date"],
    [{ recording: folder, history: folder }, "INVALID_ARGUMENT", "history"],
    [{ ...where, from: 5n }, "INVALID_ARGUMENT", "unless there is history"],
    [{ ...where, to: 5n }, "INVALID_ARGUMENT", "unless there is a recording"],
  ];
  for (const [options, ...error] of refusals)
    await expect(topic.openReader(options)).rejects.toEqual(layoutError(...error));
});

test("a program loads MCAP only to read a recording, and never the tools", async () => {
  const { where, fill, journal } = await desk("Sole");
  await fill(1);
  const loads = async (options) => {
    const script = `(await (await import("${topics.$url}")).Sole.openReader(${JSON.stringify(options)})).close()`;
    const { stderr, code } = await startScript(script, [], { env: { ...process.env, NODE_DEBUG: "esm" } }).exited;
    return [
      code,
      ["@mcap/", "runtime/journal/", "dist/tools/", "dist/generator/"].filter((part) => stderr.includes(part)),
    ];
  };
  expect(await Promise.all([where, { recording: journal }].map(loads))).toEqual([
    [0, []],
    [0, ["@mcap/", "runtime/journal/"]],
  ]);
});
