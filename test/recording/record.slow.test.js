import { chmodSync, existsSync, readFileSync, statSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { decode, publish, record, tail } from "layoutgen/tools";
import { expect, test } from "vitest";
import { layoutError, openReader, openWriter, range, readAll, until } from "../rings/support/ends.js";
import { generate } from "../support/generate.js";
import { start } from "../support/processes.js";
import { projectPath } from "../support/scratch.js";
import { all, linesOf, running } from "../tools/support.js";
import {
  mcapRecords,
  numbersIn,
  readIndexed,
  recorded,
  recordsOf,
  ringOf,
  SCHEMA,
  studio,
  tickAt,
  ticks,
  topics,
} from "./support.js";

const { Bus, Lossy, Notes, Socket, Ticks } = topics;

const NEWER = SCHEMA.replace("price: f64", "price: f64, size: { repr: u32, default: 1 }");

const unread = async (topic, options) => readAll((await openReader(topic, options)).reader);

test("a recording is indexed MCAP, with the schema and the documented encoding", async () => {
  const before = BigInt(Date.now()) * 1_000_000n;
  const { path, name, decode } = await recorded(Ticks, ticks(0, 20_000));
  const { reader, messages, marks } = await readIndexed(path("day.mcap"));
  expect(reader.channelsById.get(1)).toMatchObject({ topic: name, messageEncoding: "layoutgen.run.v1" });
  expect(JSON.parse(Buffer.from(reader.schemasById.get(1).data)).records.Tick.fields.price.at).toBe(4);
  expect(reader.statistics.messageCount).toBe(BigInt(messages.length + marks.length));
  expect(reader.chunkIndexes.length).toBeGreaterThan(2);
  expect(messages.length).toBeLessThan(1000);
  expect(messages[0].logTime).toBeGreaterThan(before);
  const payloads = messages.flatMap(({ data }) => recordsOf(data).map(({ payload }) => payload));
  expect(payloads.map((bytes) => ({ n: bytes.readUInt32LE(), price: bytes.readDoubleLE(4) }))).toEqual(
    ticks(0, 20_000),
  );
  expect(await decode("day.mcap")).toEqual(ticks(0, 20_000));
});

test("records of any length are kept, and one larger than a chunk", async () => {
  const notes = [0, 1, 3, 3, 500_000, 7, 200].map((length, n) => ({ n, text: "x".repeat(length) }));
  const { decode } = await recorded(Notes, notes);
  expect(await decode("day.mcap")).toEqual(notes);
});

test("so are runs of records of one length, whatever gaps the ring left between them", async () => {
  const textOf = (length, n) => Array.from({ length }, (_, at) => String.fromCharCode(33 + ((n + at) % 90))).join("");
  const { name, writer } = await ringOf(Notes, []);
  const { path, decode } = studio();
  const recorder = running((job) => record({ name }, path("day.mcap"), { ...job, consumer: true }));
  // The gaps are closed by words where the length is a multiple of four.
  const lengths = [1, 2, 3, ...range(0, 32).map((words) => 4 * words)];
  const runs = lengths.map((length) => range(0, 5).map((n) => ({ n, text: textOf(length, n) })));
  await recorder.started;
  for (const run of runs) {
    for (const note of run) writer.publish(note);
    await writer.drained();
  }
  await recorder.stop();
  expect(await decode("day.mcap")).toEqual(runs.flat());
});

test("an observer consumes nothing, and a consumer no more than its limit", async () => {
  const { name } = await ringOf(Ticks, ticks(0, 10));
  const { at, path } = studio();
  expect(await record({ name }, path("a.mcap"), { observe: true, limit: 5 })).toEqual({
    records: 5,
    bytes: statSync(path("a.mcap")).size,
  });
  await record(at("Ticks", { name }), path("b.mcap"), { consumer: true, limit: 3 });
  expect([numbersIn(path("a.mcap")), numbersIn(path("b.mcap"))]).toEqual([range(0, 5), range(0, 3)]);
  expect(await unread(Ticks, { name })).toEqual(range(3, 10));
});

test("on a lossless ring it must be told which of the two to be", async () => {
  const { name } = await ringOf(Ticks, ticks(0, 10));
  const { refused, path } = studio();
  expect(await refused(2, ["record", "--name", name, "-o", "a"])).toMatch(
    /lossless ring; give --consumer .* or --observe/,
  );
  await expect(record({ name }, path("a"), { consumer: true, observe: true })).rejects.toThrow(/not both/);
  await expect(record({ name }, path("a"), { observer: true })).rejects.toThrow(/"observer" is unknown/);
  expect(existsSync(path("a"))).toBe(false);
});

test("a recording is private, and tells no more of its schema than its records need", async () => {
  const { at, path, decode } = studio({
    "day.mcap": "yesterday",
    "secret-folder/types.yaml": `
endian: big
x-note: secret
types: { Count: { repr: u64, as: number, doc: secret }, Secret: u8 }
records: { Head: { fields: { n: Count } }, SecretToo: { fields: { n: u8 } } }`,
    "s.yaml": `# Imported with: layoutgen import /secret/feed.h -- -DKEY=secret
doc: secret
imports: [secret-folder/types.yaml]
records: { Tick: { doc: secret, fields: { head: { repr: Head, inline: true }, doc: { repr: u16, x-a: secret } } } }
topics:
  Ticks: { payload: Tick, shm_ring: { path: secret-ring, on_overflow: block, doc: secret } }
  Other: { payload: Tick, nats: { subject: secret, servers: [secret.invalid] } }`,
  });
  chmodSync(path("day.mcap"), 0o644);
  const address = at("Ticks", { path: path("ring") });
  await publish(linesOf([{ n: 1, doc: 2 }]), address);
  for (const file of ["day.mcap", "new.mcap"]) {
    await record(address, path(file), { observe: true, limit: 1, force: file === "day.mcap" });
    expect(statSync(path(file)).mode & 0o777).toBe(0o600);
    expect(readFileSync(path(file), "latin1")).not.toMatch(/secret/i);
    expect(await decode(file)).toEqual([{ n: 1, doc: 2 }]);
  }
});

test("by its place alone, it goes on from a ring that was replaced while its consumer was away", async () => {
  const { Bus: Newer } = await generate(NEWER);
  const { name, writer } = await ringOf(Bus, ticks(0, 2));
  writer.close();
  const successor = await openWriter(Newer, { name, replace: true });
  const later = ticks(2, 6).map((tick) => ({ ...tick, size: 50 }));
  for (const tick of later) successor.publish(tick);
  successor.shutdown();
  const { path, decode } = studio();
  for (const options of [{ consumer: "recorder" }, { consumer: "strategy", follow: false }, {}]) {
    expect(await all(tail({ name }, options))).toEqual([...ticks(0, 2), ...later]);
  }
  await record({ name }, path("day.mcap"), { consumer: "recorder" });
  expect(await decode("day.mcap")).toEqual([...ticks(0, 2), ...later]);
});

test("a socket whose writer has fields that the recording would not name is refused", async () => {
  const { at, path } = studio();
  await openWriter((await generate(NEWER)).Socket, { path: path("feed.sock") });
  await expect(record(at("Socket", { path: path("feed.sock") }), path("a"))).rejects.toEqual(
    layoutError("LAYOUT_MISMATCH", "Tick.size", "newer schema"),
  );
});

test("a named consumer resumes where it stopped, and leaves the others theirs", async () => {
  const { name, writer } = await ringOf(Bus, ticks(0, 10));
  const { start, path } = studio();
  const first = start(["record", "--name", name, "--consumer", "recorder", "-o", "a.mcap"]);
  await until(() => existsSync(path("a.mcap")) && numbersIn(path("a.mcap")).length === 10);
  first.child.kill("SIGINT");
  await first.succeeded();
  for (const tick of ticks(10, 15)) writer.publish(tick);
  writer.shutdown();
  await record({ name }, path("b.mcap"), { consumer: "recorder" });
  expect((await readIndexed(path("a.mcap"))).messages.length).toBeGreaterThan(0);
  expect(numbersIn(path("b.mcap"))).toEqual(range(10, 15));
  expect(await unread(Bus, { name, consumer: "strategy" })).toEqual(range(0, 15));
});

test("a recorder that is killed has in its file all that it consumed", async () => {
  const { name, writer } = await ringOf(Ticks, []);
  const { start, path } = studio();
  const recorder = start(["record", "--name", name, "--consumer", "-o", "day.mcap"]);
  await recorder.printed("recording");
  for (let n = 0; n < 30_000; n++) {
    writer.publish(tickAt(n));
    if (n % 300 === 0) await setTimeout(1);
    if (n === 15_000) await writer.drained();
    if (n === 20_000) recorder.child.kill("SIGKILL");
  }
  await recorder.exited;
  const kept = numbersIn(path("day.mcap"));
  const left = await unread(Ticks, { name });
  expect(kept).toEqual(range(0, kept.length));
  expect(left[0]).toBeGreaterThan(15_000);
  expect(left[0]).toBeLessThanOrEqual(kept.length);
  const { stdout, stderr, code } = await start(["decode", "day.mcap"]).exited;
  expect([code, stdout.split("\n").length - 1]).toEqual([1, kept.length]);
  expect(stderr).toMatch(/^warning: day.mcap was cut short/);
});

test("when the file can grow no more, what was not written stays in the ring", async () => {
  const { name } = await ringOf(Ticks, ticks(0, 30_000));
  const { folder, path } = studio();
  const call = [process.execPath, projectPath("dist/cli/main.js"), "record", "--name", name, "--consumer", "-o", "a"];
  const { code, stderr } = await start("bash", ["-c", 'ulimit -f 100; exec "$@"', "-", ...call], { cwd: folder })
    .exited;
  const kept = numbersIn(path("a"));
  expect([code, kept.length > 5000]).toEqual([1, true]);
  expect(stderr).toContain(`file too large; the recording is cut short after ${kept.length.toLocaleString("en-US")}`);
  expect([...kept, ...(await unread(Ticks, { name }))]).toEqual(range(0, 30_000));
});

test("a loss is recorded in its place, fails the command, and is told again by decode", async () => {
  const { name, writer } = await ringOf(Lossy, ticks(0, 1));
  const { start, path } = studio();
  const recorder = start(["record", "--name", name, "--from", "earliest", "-o", "day.mcap"]);
  await until(() => existsSync(path("day.mcap")) && numbersIn(path("day.mcap")).length === 1);
  recorder.child.kill("SIGSTOP");
  await until(() => / T /.test(readFileSync(`/proc/${recorder.child.pid}/stat`, "utf8")));
  for (const tick of ticks(1, 1001)) writer.publish(tick);
  recorder.child.kill("SIGCONT");
  await recorder.printed("lapped");
  writer.publish(tickAt(1001));
  writer.shutdown();
  expect((await recorder.exited).code).toBe(1);
  const { messages } = await readIndexed(path("day.mcap"));
  expect(messages.map(({ channelId }) => channelId)).toEqual([1, 3, 1]);
  expect(JSON.parse(Buffer.from(messages[1].data))).toEqual({ reason: "lapped", lost: 1000, unit: "slots" });
  expect((await start(["decode", "day.mcap"]).exited).stderr).toMatch(/the recorder lost 1,000 slots \(lapped\)/);
});

test("with no onLoss, it completes the file at the first loss and throws", async () => {
  const { name, writer } = await ringOf(Lossy, []);
  const { path } = studio();
  const recorder = running((options) => record({ name }, path("day.mcap"), { ...options, onLoss: undefined }));
  await recorder.started;
  for (const tick of ticks(0, 1000)) writer.publish(tick);
  await expect(recorder.done).rejects.toEqual(layoutError("RECORDS_LOST", "lapped"));
  expect((await readIndexed(path("day.mcap"))).messages.map(({ channelId }) => channelId)).toContain(3);
});

test("standard output may be a socket that is slow to take it", async () => {
  const { name, writer } = await ringOf(Ticks, ticks(0, 60_000));
  writer.shutdown();
  const recorder = studio().start(["record", "--name", name, "--consumer", "-o", "-"]);
  const hex = [];
  recorder.child.stdout
    .setEncoding("hex")
    .on("data", (text) => hex.push(text))
    .pause();
  await recorder.printed("recording");
  await setTimeout(100);
  recorder.child.stdout.resume();
  await recorder.succeeded();
  expect(await all(decode([Buffer.from(hex.join(""), "hex")]))).toEqual(ticks(0, 60_000));
});

test("a socket can be recorded, into a pipe", async () => {
  const { folder, path, decode } = studio();
  const writer = await openWriter(Socket, { path: path("feed.sock") });
  const script = '"$0" "$1" record s.yaml Socket --path feed.sock -o - | cat > day.mcap';
  const recorder = start("bash", ["-o", "pipefail", "-c", script, process.execPath, projectPath("dist/cli/main.js")], {
    cwd: folder,
  });
  await writer.waitForReaders();
  for (const tick of ticks(0, 2000)) await writer.send(tick);
  writer.close();
  await recorder.succeeded();
  expect(mcapRecords(path("day.mcap")).at(-1).type).toBe("Footer");
  expect((await readIndexed(path("day.mcap"))).messages.flatMap(({ data }) => recordsOf(data))).toHaveLength(2000);
  expect(await decode("day.mcap", { limit: 2 })).toEqual(ticks(0, 2));
});

test("an earlier recording is overwritten only with --force, and a refusal consumes nothing", async () => {
  const { name } = await ringOf(Ticks, ticks(0, 3));
  const { refused, run, path } = studio({ "day.mcap": "yesterday" });
  const call = ["record", "--name", name, "--consumer", "-n", "3", "-o", "day.mcap"];
  expect(await refused(1, call)).toMatch(/day.mcap exists.*--force/);
  expect(readFileSync(path("day.mcap"), "utf8")).toBe("yesterday");
  await run([...call, "--force"]);
  expect(numbersIn(path("day.mcap"))).toEqual([0, 1, 2]);
});

test("a recorder may start first, and then has an overwriting ring from its first record", async () => {
  const { at, path } = studio();
  const address = at("Lossy", { path: path("ring") });
  const [recorder, stopped] = ["day.mcap", "never.mcap"].map((file) =>
    running((job) => record(address, path(file), job)),
  );
  await expect(record(address, path("no/day.mcap"))).rejects.toEqual(layoutError("SYSTEM_ERROR", "no such file"));
  await until(() => [recorder, stopped].every(({ notices }) => notices.includes("waiting for Lossy")));
  await expect(stopped.stop()).rejects.toEqual(layoutError("CLOSED", "nothing was recorded"));
  const writer = await openWriter(Lossy, { path: path("ring") });
  for (const tick of ticks(0, 3)) writer.publish(tick);
  writer.shutdown();
  await recorder.done;
  expect([numbersIn(path("day.mcap")), existsSync(path("never.mcap"))]).toEqual([[0, 1, 2], false]);
});

test("an overwriting ring has no consumer to be, and no file is left", async () => {
  const { name } = await ringOf(Lossy, []);
  const { path } = studio();
  await expect(record({ name }, path("a"), { consumer: true })).rejects.toEqual(
    layoutError("INVALID_ARGUMENT", "`consumer` needs a lossless ring"),
  );
  expect(existsSync(path("a"))).toBe(false);
});
