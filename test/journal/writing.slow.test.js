import {
  chmodSync,
  copyFileSync,
  existsSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  truncateSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { record } from "layoutgen/tools";
import { expect, test } from "vitest";
import { mcapRecords, readIndexed } from "../recording/support.js";
import { layoutError, openReader, range, readAll, until } from "../rings/support/ends.js";
import { start } from "../support/processes.js";
import { SCALE } from "../support/scale.js";
import { projectPath, scratchFolder } from "../support/scratch.js";
import { running } from "../tools/support.js";
import { desk, flipBit, newer } from "./support.js";

const whole = (count) => ({ numbers: range(0, count), losses: [] });
const sizeOf = (files) => files.reduce((sum, file) => sum + statSync(file).size, 0);
const isRising = (positions) => positions.every((each, n) => n === 0 || each > positions[n - 1]);

test("it rolls by size, into private files that MCAP's own readers open", async () => {
  const { publish, record, read, files, journal } = await desk("Large");
  publish(30_000);
  await record(30_000, { roll: "100kB" });
  expect(await read()).toMatchObject(whole(30_000));
  expect(files().length).toBeGreaterThan(4);
  expect(statSync(journal).mode & 0o777).toBe(0o700);
  for (const file of files()) {
    expect([statSync(file).mode & 0o777, statSync(file).size < 140_000]).toEqual([0o600, true]);
    const { reader, messages, marks } = await readIndexed(file);
    expect(reader.statistics.messageCount).toBe(BigInt(messages.length + marks.length));
    expect(mcapRecords(file).at(-1).type).toBe("Footer");
  }
  chmodSync(files().at(-1), 0o640);
  publish(1);
  await record(1);
  expect(statSync(files().at(-1)).mode & 0o777).toBe(0o640);
});

test("it rolls by time, and completes a file even if nothing more comes", async () => {
  const { publish, startRecorder, recorded, read, files } = await desk("Sole");
  await startRecorder({ roll: "100ms" });
  for (const count of [1, 2]) {
    publish(5);
    await recorded();
    await until(() => mcapRecords(files().at(-1)).at(-1).type === "Footer");
    expect(files().length).toBeGreaterThanOrEqual(count);
  }
  expect(await read()).toMatchObject(whole(10));
});

test.for(["Ticks", "Notes", "Shared", "Sole", "Lossy", "Indexed", "Framed"])(
  "wherever a kill cuts the last write short, each record of %s is there once",
  async (name) => {
    const { fill, publish, record, startRecorder, recorded, read, files, saveJournal, saveRing, writer } =
      await desk(name);
    // So far that the next records wrap.
    await fill(50);
    const recorder = await startRecorder();
    publish(5);
    await recorded();
    const file = files().at(-1);
    const before = readFileSync(file);
    // The recorder runs in this thread, so the ring is saved with these unconsumed.
    publish(20);
    const restoreRing = saveRing();
    await recorded();
    const after = readFileSync(file);
    const restoreJournal = saveJournal();
    await recorder.stop();
    const { positions } = await read();

    const step = Math.ceil((after.length - before.length) / (3 * SCALE));
    const torn = range(0, 3 * SCALE + 1).map((n) =>
      Buffer.concat([before, after.subarray(before.length, before.length + n * step)]),
    );
    for (const bytes of [...torn, after]) {
      restoreRing();
      restoreJournal();
      writeFileSync(file, bytes);
      const again = await startRecorder();
      await recorded();
      if (name !== "Lossy") await writer.drained();
      await again.stop();
      expect(again.losses).toEqual([]);
      expect(await read()).toEqual({ ...whole(75), positions });
      for (const each of files()) await readIndexed(each);
    }
    publish(3);
    await record(3);
    expect(await read()).toMatchObject(whole(78));
  },
);

test("after a full disk, the same command goes on", async () => {
  const { publish, where, folder, read } = await desk("Large");
  publish(20_000);
  const call = [projectPath("dist/cli/main.js"), "record", "--name", where.name, "--consumer", "-o", "journal/"];
  const full = start("bash", ["-c", 'ulimit -f 100; exec "$@"', "-", process.execPath, ...call], { cwd: folder });
  expect(await full.exited).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/0000000001.mcap: file too large/),
  });
  const again = start(process.execPath, call, { cwd: folder });
  await until(async () => (await read()).numbers.length >= 20_000);
  again.child.kill("SIGTERM");
  await again.succeeded();
  expect(await read()).toMatchObject(whole(20_000));
});

test("it goes on across a shutdown, a replacement and its undoing, and a ring that is made anew", async () => {
  const feed = await desk("Ticks");
  const { publish, recorded, topic, where, journal } = feed;
  const recorder = await feed.startRecorder({}, where);
  const steps = [
    () => {
      feed.writer.shutdown();
      return feed.reopen();
    },
    () => feed.replace(),
    () => feed.replace(topic),
    () => feed.makeAnew(),
    () => undefined,
  ];
  for (const step of steps) {
    publish(5);
    await recorded();
    await step();
  }
  await recorder.stop();
  const read = await feed.read();
  expect([read, recorder.losses]).toMatchObject([whole(25), []]);
  expect(isRising(read.positions)).toBe(true);
  const { reader } = await openReader(newer.Ticks, { recording: journal });
  expect(readAll(reader, ({ venue }) => venue).join("")).toBe("1111111111777771111111111");
});

test("by its name alone, it waits for the ring, and goes on when a replacement has fewer fields", async () => {
  const feed = await desk("Ticks");
  const { topic, where, journal } = feed;
  feed.writer.close();
  topic.remove(where);
  const recorder = running((job) => record(where, journal, { ...job, consumer: "recorder" }));
  await until(() => existsSync(journal));
  await feed.reopen(newer.Ticks);
  await recorder.started;
  for (const step of [() => feed.replace(topic), () => recorder.stop()]) {
    feed.publish(5);
    await feed.recorded();
    await step();
  }
  expect(await feed.read()).toMatchObject(whole(10));
});

test.for(["Ticks", "Notes", "Lossy"])("replacements of %s while it is down lose nothing", async (name) => {
  const feed = await desk(name);
  await feed.fill(10);
  await feed.replace();
  await feed.replace(feed.topic);
  await feed.fill(10);
  expect(await feed.read()).toMatchObject(whole(20));
});

test("a ring that was made anew while it was down is a loss, unless it saw the last one finish", async () => {
  const feed = await desk("Ticks");
  await feed.fill(10);
  await feed.makeAnew();
  feed.publish(5);
  feed.writer.shutdown();
  const recorder = await feed.startRecorder();
  await feed.recorded();
  await until(() => mcapRecords(feed.files().at(-1)).at(-1).type === "Footer");
  await recorder.stop();
  expect(recorder.losses).toMatchObject([{ reason: "reset", lost: 0 }]);
  await feed.makeAnew();
  feed.publish(5);
  expect(await feed.record(5)).toEqual([]);
  const { numbers, positions, losses } = await feed.read();
  expect([numbers, losses, isRising(positions)]).toEqual([
    range(0, 20),
    [{ reason: "reset", lost: 0, unit: "slots" }],
    true,
  ]);
});

test("another program's ring that was rebuilt in its own file is not taken for the old one", async () => {
  const feed = await desk("Indexed");
  const restoreRing = feed.saveRing();
  feed.publish(10);
  const recorder = await feed.startRecorder();
  await feed.recorded();
  const restoreJournal = feed.saveJournal();
  await recorder.stop();
  restoreJournal();
  feed.writer.close();
  restoreRing();
  await feed.reopen();
  feed.publish(15);
  expect(await feed.record(15)).toEqual([{ reason: "reset", lost: 0 }]);
  await feed.fill(5);
  expect(await feed.read()).toMatchObject({ numbers: range(0, 30), losses: [{ reason: "reset" }] });
});

test("what went by while it was down is a loss of exactly that much", async () => {
  const feed = await desk("Ticks");
  const { topic, where } = feed;
  await feed.fill(10);
  feed.publish(7);
  const { reader } = await openReader(topic, { ...where, consumer: "recorder" });
  readAll(reader);
  reader.close();
  feed.publish(1);
  expect(await feed.record(1)).toEqual([{ reason: "missing", lost: 7 }]);

  topic.evict("recorder", where);
  feed.publish(100);
  const recorder = await feed.startRecorder();
  await until(() => recorder.losses.length > 0);
  feed.publish(1);
  await feed.recorded();
  const { numbers, losses } = await feed.read();
  expect(numbers).toEqual([...range(0, 10), 17, 118]);
  expect(losses.map(({ reason, lost }) => `${reason} ${lost}`)).toEqual(["missing 7", "evicted 100"]);
});

test("a socket's journal outlasts its writers, and tells of the time when nobody listened", async () => {
  const feed = await desk("Socket", { where: { path: `${scratchFolder()}/feed.sock` } });
  const recorder = await feed.startRecorder();
  for (const step of [() => feed.reopen(), () => recorder.stop()]) {
    await feed.writer.waitForReaders();
    feed.publish(5);
    await feed.recorded();
    await step();
  }
  expect(await feed.read()).toMatchObject(whole(10));
  expect(await feed.record(0)).toEqual([{ reason: "reset", lost: 0 }]);
});

test("a second recorder is refused, and so is another topic", async () => {
  const { startRecorder, address, journal, publish, recorded, read } = await desk("Ticks");
  const recorder = await startRecorder();
  await expect(record(address, journal, { observe: true })).rejects.toEqual(
    layoutError("RING_BUSY", "already has a recorder"),
  );
  publish(3);
  await recorded();
  await recorder.stop();
  const other = await desk("Ticks");
  await expect(record(other.address, journal, { consumer: "recorder" })).rejects.toEqual(
    layoutError("LAYOUT_MISMATCH", "holds another topic", other.where.name),
  );
  expect(await read()).toMatchObject(whole(3));
});

test("pruning by size and by age removes the oldest of its own files, and nothing else", async () => {
  const [feed, other] = [await desk("Sole"), await desk("Sole")];
  await Promise.all([feed.fill(200), other.fill(40)]);
  const { files, journal, write } = feed;
  const [first, second] = files();
  write("journal/notes.txt", "mine");
  write("journal/day.mcap", "mine");
  copyFileSync(other.files()[0], first);
  write(`journal/${second.split("/").at(-1)}`, "mine");
  const own = () => files().filter((file) => ![first, second].includes(file) && !file.endsWith("day.mcap"));

  await feed.fill(20, { keep: `${sizeOf(own()) >> 1}B`, roll: "4KiB" });
  expect(own().length).toBeLessThan(6);
  expect(own().length).toBeGreaterThan(2);
  const old = new Date(Date.now() - 8 * 86_400_000);
  const [recent] = own().slice(-1);
  for (const file of files().filter((each) => each !== recent)) utimesSync(file, old, old);
  await feed.record(0, { keep: "7d" });
  expect(own()).toEqual([recent]);
  utimesSync(recent, old, old);
  await feed.record(0, { keep: "7d" });
  expect(readdirSync(journal)).toEqual([
    ".lock",
    ...[first, second, recent].map((file) => file.split("/").at(-1)),
    "day.mcap",
    "notes.txt",
  ]);
});

test("damage in the file that was being written is kept aside, and what it took is a loss", async () => {
  const feed = await desk("Large");
  feed.publish(10_000);
  await feed.record(10_000);
  const [file] = feed.files();
  truncateSync(file, statSync(file).size - 10);
  flipBit(file, () => 100_000);
  const damaged = readFileSync(file);
  feed.publish(1);
  const notices = [];
  expect(await feed.record(1, { onNotice: (notice) => notices.push(notice) })).toMatchObject([{ reason: "missing" }]);
  expect(notices).toContainEqual({
    isWarning: true,
    message: expect.stringMatching(/checksum.*kept as .*1.mcap.damaged/),
  });
  expect(readFileSync(`${file}.damaged`).equals(damaged)).toBe(true);
  const { numbers, losses } = await feed.read();
  expect([numbers.slice(0, -1), numbers.at(-1), losses]).toMatchObject([
    range(0, numbers.length - 1),
    10_000,
    [{ reason: "missing" }],
  ]);
});

test("a newest file that is not the journal's is neither overwritten nor gone past", async () => {
  const feed = await desk("Sole");
  await feed.fill(20);
  feed.write("journal/0000000002.mcap", "mine");
  await expect(feed.record(0)).rejects.toEqual(layoutError("CORRUPT_RECORDING", "0000000002.mcap", "move it away"));
  renameSync(feed.path("journal/0000000002.mcap"), feed.path("mine"));
  await feed.fill(20);
  rmSync(feed.files().at(-1));
  expect(await feed.record(0)).toEqual([{ reason: "missing", lost: 20 }]);
});

test("options that make no journal are refused before a folder is made", async () => {
  const { address, journal } = await desk("Sole");
  const refusals = [
    [{ roll: "1" }, "`roll` to be a size"],
    [{ keep: "100M" }, "`keep` to be a size"],
    [{ keep: "0s" }, "`keep` to be a size"],
    [{ roll: "2GiB", keep: "1GiB" }, "less than one file"],
    [{ force: true }, "never overwritten"],
    [{ consumer: undefined }, "lossless ring"],
  ];
  for (const [options, cause] of refusals) {
    await expect(record(address, journal, { consumer: true, ...options })).rejects.toEqual(
      layoutError("INVALID_ARGUMENT", cause),
    );
  }
  await expect(record(address, 1, { roll: "1h" })).rejects.toEqual(layoutError("INVALID_ARGUMENT", "needs a folder"));
  expect(existsSync(journal)).toBe(false);
});
