import { readFileSync, writeFileSync } from "node:fs";
import { inspect, publish, tail } from "layoutgen/tools";
import { describe, expect, test } from "vitest";
import { expectNoControls, fixture, hostileText, parseLines, toLines, workspace } from "../support/cli.js";
import { generate } from "../support/generate.js";
import { start } from "../support/processes.js";
import { projectPath, scratchRing } from "../support/scratch.js";
import { connect, openReader, openWriter, range, readAll } from "../rings/support/ends.js";
import { foreignRing, overwrite } from "../rings/support/images.js";
import { expectedRecords, stageVector } from "../rings/support/vectors.js";
import { all, linesOf } from "../tools/support.js";

const schema = `
records:
  Note: { fields: { n: u32, id: u64, text: { repr: string, len_prefix: u16 } } }
topics:
  Notes: { payload: Note, shm_ring: { on_overflow: block } }
  Lossy: { payload: Note, shm_ring: { on_overflow: drop } }
  Socket: { payload: Note, unix: {} }
  Bus: { payload: Note, shm_ring: { on_overflow: block, consumers: [fast, slow], producers: many } }`;
const { Bus, Lossy, Notes, Socket } = await generate(schema);

const noteAt = (n, text = `note ${n}`) => ({ n, id: 2n ** 63n + BigInt(n), text });
const jsonAt = (n, text) => ({ ...noteAt(n, text), id: String(noteAt(n).id) });
const shell = (script) =>
  start("bash", ["-o", "pipefail", "-c", `layoutgen() { "$0" "$CLI" "$@"; }; ${script}`, process.execPath], {
    env: { ...process.env, CLI: projectPath("dist/cli/main.js") },
    cwd: workspace({ "s.yaml": schema }).folder,
  });

const notesAt = (name) => ({ schema: workspace({ "s.yaml": schema }).path("s.yaml"), topic: "Notes", name });

async function ringOf(count, text) {
  const { name, path } = scratchRing();
  const ends = await connect(Notes, { where: { name } });
  for (const n of range(0, count)) ends.writer.publish(noteAt(n, text));
  return { name, path, ...ends };
}

describe("tail", () => {
  test("needs no schema, changes no byte, and leaves the records to the consumer", async () => {
    const { name, path, writer, reader } = await ringOf(5, hostileText);
    reader.poll(() => {}, 2);
    // Their heartbeats would change the ring.
    for (const end of [writer, reader]) end.close();
    const before = readFileSync(path);
    const output = await workspace().run(["tail", "--name", name, "--no-follow"]);
    expect(parseLines(output)).toEqual([2, 3, 4].map((n) => jsonAt(n, hostileText)));
    expectNoControls(output);
    expect(readFileSync(path).equals(before)).toBe(true);
    expect(readAll((await openReader(Notes, { name })).reader)).toEqual([2, 3, 4]);
  });

  test("follows a ring beside its consumer until the producer has finished", async () => {
    const { name, writer, reader } = await ringOf(1);
    const tail = workspace().start(["tail", "--name", name]);
    await tail.printed("note 0");
    for (const n of range(1, 100)) writer.publish(noteAt(n));
    expect(readAll(reader)).toEqual(range(0, 100));
    writer.shutdown();
    expect(parseLines(await tail.succeeded())).toEqual(range(0, 100).map((n) => jsonAt(n)));
  });

  test("reads a ring that another program wrote", async () => {
    const { path, advance } = stageVector("hale-ticks");
    advance();
    const address = { schema: fixture("ticks.yaml"), topic: "Ticks", path };
    const ids = (await all(tail(address, { follow: false }))).map(({ id }) => id);
    expect(ids.at(-1)).toBe(expectedRecords("hale-ticks").at(-1).id);
  });

  test.for([20_000, 1])("ends quietly when piped into head, on a ring of %i records", async (records) => {
    const { name } = await ringOf(records);
    const { code, stdout, stderr } = await shell(`layoutgen tail --name ${name} | head -n 1`).exited;
    expect([code, parseLines(stdout), stderr]).toEqual([0, [jsonAt(0)], ""]);
  });

  test("behind a stalled pipe keeps its memory flat, reports what it lost, and fails", async () => {
    const { name } = scratchRing();
    const writer = await openWriter(Lossy, { name });
    writer.publish(noteAt(0));
    const tail = workspace().start(["tail", "--name", name, "--from", "earliest"]);
    await tail.printed("note 0");
    tail.child.stdout.pause();
    const before = tail.peakMegabytes();
    const long = noteAt(1, "x".repeat(10_000));
    for (let burst = 0; burst < 1000; burst++) {
      for (let n = 0; n < 30; n++) writer.publish(long);
      await new Promise((resolve) => setTimeout(resolve, 2));
    }
    expect(tail.peakMegabytes() - before).toBeLessThan(50);
    writer.shutdown();
    tail.child.stdout.resume();
    expect(await tail.exited).toMatchObject({ code: 1, stderr: expect.stringMatching(/lost.* \d[\d,]* bytes/) });
  });

  test.for([
    ["imports a file", '{"imports":["s.yaml"],"x-payload":"Note"}', /import/],
    ["has an error", '{"x-payload":"A","records":{"A":{"fields":{"n":"u65"}}}}', /the schema in .*:1:\d+: .*"u65"/],
    ["has code for a name", '{"x-payload":"A","records":{"A":{"fields":{"a(){}":"u8"}}}}', /a\(\)\{\}/],
    ["nests too deeply", `{"x-a":${"[".repeat(40)}${"]".repeat(40)}}`, /32/],
    ["is not JSON", hostileText, /the schema in /],
  ])("refuses a stored schema that %s", async ([, text, message]) => {
    const { name, path } = await ringOf(1);
    overwrite(path, Buffer.from(text), 4096);
    overwrite(path, Buffer.from(Uint32Array.of(Buffer.byteLength(text)).buffer), 52);
    const error = await all(tail({ name })).catch((error) => error.message);
    expect(error).toMatch(message);
    expectNoControls(error);
  });
});

describe("publish", () => {
  test("reproduces the feed that tail prints", async () => {
    const { name } = await ringOf(5000);
    const copy = scratchRing().name;
    await shell(
      `layoutgen tail --name ${name} --no-follow | layoutgen publish s.yaml Notes --name ${copy} --shutdown`,
    ).succeeded();
    const notes = [];
    for await (const note of (await openReader(Notes, { name: copy })).reader) notes.push(note);
    expect(notes).toEqual(range(0, 5000).map((n) => noteAt(n)));
  });

  test("takes quoted numbers, and writes again what tail prints of any float", async () => {
    const floats =
      "records: { F: { fields: { n: u32, x: f64 } } }\ntopics: { Fs: { payload: F, shm_ring: { on_overflow: block } } }";
    const lines = ["-0", "NaN", "-Infinity", "1.5"].map((x, n) => ({ n: String(n), x }));
    const { path } = workspace({ "f.yaml": floats });
    await publish(linesOf(lines), { schema: path("f.yaml"), topic: "Fs", path: path("ring") });
    const printed = await all(tail({ path: path("ring") }, { follow: false }));
    expect(printed).toEqual(["-0", "NaN", "-Infinity", 1.5].map((x, n) => ({ n, x })));
  });

  test.for([
    [[], 1],
    [["--readers", "2"], 2],
  ])("on a socket with %j waits for %i readers", async ([options, count]) => {
    const { start, path } = workspace({ "s.yaml": schema });
    const input = toLines([jsonAt(0), jsonAt(1)]);
    const command = start(["publish", "s.yaml", "Socket", "--path", "feed.sock", ...options], { input });
    await command.printed(/waiting for .* reader/);
    const read = async () => {
      const notes = [];
      for await (const note of (await openReader(Socket, { path: path("feed.sock") })).reader) notes.push(note);
      expect(notes).toEqual([noteAt(0), noteAt(1)]);
    };
    await Promise.all(range(0, count).map(read));
    await command.succeeded();
  });

  test("takes a BOM, CRLF, blank lines and a last line with no end", async () => {
    const { name } = scratchRing();
    const input = `\ufeff${JSON.stringify(jsonAt(0))}\r\n\r\n${JSON.stringify(jsonAt(1))}`;
    await publish([Buffer.from(input)], notesAt(name));
    expect(readAll((await openReader(Notes, { name })).reader)).toEqual([0, 1]);
  });

  test.for([
    ["{", /line 2: not JSON: a record must be whole on one line/],
    [JSON.stringify([jsonAt(1)]), /line 2: .*found a JSON array; jq/],
    ['{"text":"a \\" inf,","n":NaN}', /line 2: not JSON: JSON has no bare NaN; write "NaN"/],
    ['{"n":-inf}', /write "-Infinity"/],
    [JSON.stringify({ ...jsonAt(1), n: -1 }), /line 2: .*Note\.n.*-1/],
    [JSON.stringify({ ...jsonAt(1), id: undefined }), /line 2: .*id/],
    [JSON.stringify(jsonAt(1)).replace(/"(\d{19})"/, "$1.5"), /line 2: .*id/],
  ])("stops at the line %s, and says what it has published", async ([line, message]) => {
    const { name } = scratchRing();
    const input = `${toLines([jsonAt(0)])}${line}\n${toLines([jsonAt(2)])}`;
    const error = await publish([Buffer.from(input)], notesAt(name)).catch((error) => error.message);
    expect(error).toMatch(message);
    expect(error).toContain("(1 record published)");
    expect(readAll((await openReader(Notes, { name })).reader)).toEqual([0]);
  });
});

describe("inspect", () => {
  test("gives the cursors, the lag and the peers", async () => {
    const { name, reader } = await ringOf(4, "12345678__");
    reader.poll(() => {}, 1);
    reader.close();
    expect(JSON.parse(await workspace().run(["inspect", "--name", name, "--json"]))).toMatchObject({
      payload: "Note",
      capacity: 2 ** 20,
      lag: 96,
      cursors: { published: "128", consumed: "32" },
      producer: { state: "alive" },
      consumer: { state: "absent" },
    });
  });

  test("--watch shows the ring filling", async () => {
    const { name, writer } = await ringOf(0);
    const inspect = workspace().start(["inspect", "--name", name, "--watch"]);
    await inspect.printed(/\[\.+\] 0%/);
    while (writer.tryPublish(noteAt(0, "12345678__")));
    await inspect.printed(/\[#+\] 100%/);
    await inspect.printed(/rate +[1-9][\d,]* bytes\/s published/);
  });
});

describe("on a bus", () => {
  async function busOf(count) {
    const { name } = scratchRing();
    const writer = await openWriter(Bus, { name });
    for (const n of range(0, count)) writer.publish(noteAt(n));
    const { reader } = await openReader(Bus, { name, consumer: "fast" });
    return { name, writer, fast: reader };
  }

  test("inspect shows each consumer's lag, and tail what waits for one", async () => {
    const { name, fast } = await busOf(4);
    fast.poll(() => {}, 3);
    const { lag, consumers, producers } = await inspect({ name });
    expect(consumers).toMatchObject([
      { name: "fast", lag: lag / 4, state: "alive" },
      { name: "slow", lag, state: "absent" },
    ]);
    expect([lag > 0, producers]).toMatchObject([true, [{ pid: process.pid }]]);
    expect(await all(tail({ name }, { consumer: "fast", follow: false }))).toEqual([jsonAt(3)]);
    expect(readAll(fast)).toEqual([3]);
  });

  test("evict frees the writer, and publish joins it", async () => {
    const { name, writer, fast } = await busOf(0);
    while (writer.tryPublish(noteAt(0, "x".repeat(1000))));
    readAll(fast);
    const { run, refused } = workspace({ "s.yaml": schema });
    expect(await refused(1, ["evict", "s.yaml", "Bus", "slwo", "--name", name])).toMatch(/fast.*slow/);
    expect(await refused(2, ["evict", "--name", name])).toMatch(/name the consumer/);
    expect(await run(["evict", "--name", name, "slow"])).toBe(`evicted slow from ${name}\n`);
    await run(["publish", "--name", name], { input: toLines([jsonAt(1, "x".repeat(1000))]) });
    expect(readAll(fast)).toEqual([1]);
    expect(await run(["inspect", "--name", name])).toMatch(
      /slow .*evicted[^]*magic +0x4C41594F55544731\n +version +2\n/,
    );
  });
});

describe("tail gives one line, and inspect an error, for", () => {
  test.for([
    ["a missing ring", undefined, /does not exist|no ring|not found/],
    ["a wrong magic", foreignRing({ magic: 0xabcdn }), /(?=.*52494E47464D5431)(?=.*ABCD)/i],
    ["a short file", foreignRing().subarray(0, 1000), /(?=.*4224)(?=.*1000)/],
  ])("%s", async ([, image, message]) => {
    const { name, path } = scratchRing();
    if (image) writeFileSync(path, image);
    const error = await workspace().refused(1, ["tail", fixture("ticks.yaml"), "Ticks", "--name", name]);
    expect(error).toMatch(new RegExp(`^error: .*${name}.*\n$`));
    expect(error).toMatch(message);
    await expect(inspect({ schema: fixture("ticks.yaml"), topic: "Ticks", name })).rejects.toThrow(message);
  });
});
