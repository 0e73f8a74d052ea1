import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { describe, expect, onTestFinished, test } from "vitest";
import { generate } from "../support/generate.js";
import { start } from "../support/processes.js";
import { SCALE } from "../support/scale.js";
import { scratchRing } from "../support/scratch.js";
import { compiledPrograms } from "./support/programs.js";
import { source } from "./support/toolchains.js";

const schema = source("languages/schemas/board.yaml");
const { Board } = await generate(schema);
const programs = compiledPrograms("board");

async function open(options, region = Board) {
  const end = await region.open(options);
  onTestFinished(() => end.close());
  return end;
}

const store = (writer, index, n) =>
  writer.update((level) => Object.assign(level, { n, copies: Array(13).fill(n) }), index);

/** A table that holds 2 and 3, as Node writes it. */
async function written(options, region) {
  const place = scratchRing();
  const writer = await open({ name: place.name, write: true, ...options }, region);
  for (const n of [1, 2, 3]) store(writer, n % 2, n);
  writer.close();
  return place;
}

function edit(path, change) {
  const bytes = readFileSync(path);
  writeFileSync(path, change(bytes, (index) => 8192 + 128 * index) ?? bytes);
}

/** What a writer leaves that dies while it changes record 0. */
function leaveUnfinished(bytes, slot) {
  bytes.copy(bytes, slot(4) + 4, slot(0) + 4, slot(1));
  bytes[slot(0)]++;
  bytes.fill(0xee, slot(0) + 20, slot(0) + 40);
}

describe.for(["C", "Rust"])("a table's end in %s", (language) => {
  const run = (verb, name, number = 0) => start(programs[language], [verb, name, number]);
  const printed = async (...args) => (await run(...args).succeeded()).replace("ready\n", "");

  async function expectRefusal(code, cause, process) {
    const { stdout, ...exit } = await process.exited;
    expect(stdout).toMatch(new RegExp(`${code.replaceAll("_", "_?")}: region Board: .*${cause}`, "i"));
    expect(exit).toMatchObject({ code: 1, stderr: "" });
  }

  test("makes the very file that Node does, and removes it", async () => {
    const { name, path } = scratchRing();
    await printed("write", name, 3);
    expect(readFileSync(path).equals(readFileSync((await written()).path))).toBe(true);
    await printed("remove", name);
    expect(existsSync(path)).toBe(false);
    await printed("remove", name);
    await expectRefusal("RING_NOT_FOUND", "cannot open", run("show", name));
  });

  test("reads what Node wrote, and tells a record without a value", async () => {
    const { name } = await written();
    expect(await printed("show", name, 1)).toBe("3\n");
    expect(await printed("show", name, 3)).toBe("none\n");
    await expectRefusal("OUT_OF_BOUNDS", "no record 4 among 4", run("show", name, 4));
  });

  test("tears nothing in a million snapshots beside each other writer", async () => {
    const { name } = scratchRing();
    const other = start(programs[language === "C" ? "Rust" : "C"], ["write", name, 0]);
    await other.printed("ready");
    expect(await printed("race", name, 1e6 * SCALE)).toBe("whole\n");
    other.child.kill("SIGKILL");
    await other.exited;

    const writer = await open({ name, write: true });
    const reader = run("race", name, 1e6 * SCALE);
    for (
      let n = 1;
      reader.child.exitCode === null && reader.child.signalCode === null;
      await new Promise(setImmediate)
    ) {
      for (const last = n + 10_000; n < last; n++) store(writer, 1, n);
    }
    expect(await reader.succeeded()).toBe("ready\nwhole\n");
  });

  test("tears nothing for Node, and holds its lock against it", async () => {
    const { name } = scratchRing();
    await run("write", name).printed("ready");
    await expect(Board.open({ name, write: true })).rejects.toMatchObject({ code: "RING_BUSY" });
    const reader = await open({ name, updateTimeout: 60_000 });
    let [torn, changes, last] = [0, 0, 0];
    const check = ({ n, copies }) => {
      if (copies.at(0) !== n || copies.at(12) !== n) torn++;
      if (n !== last) changes++;
      last = n;
    };
    for (let taken = 0; taken < 1e6 || changes < 3; taken++) reader.read(check, 1);
    expect(torn).toBe(0);
  });

  test("is refused by Node's lock", async () => {
    const { name } = scratchRing();
    await open({ name, write: true });
    await expectRefusal("RING_BUSY", "already has a writer", run("write", name, 1));
  });

  test("follows the values that are there, and then each change", async () => {
    const { name } = await written();
    const writer = await open({ name, write: true });
    const follower = run("follow", name, 9);
    await follower.printed("1 3");
    store(writer, 3, 8);
    await follower.printed("3 8");
    store(writer, 0, 9);
    expect(await follower.succeeded()).toBe("ready\n0 2\n1 3\n3 8\n0 9\n");
  });

  test("names a dead writer's update, and as the next writer undoes it", async () => {
    const { name, path } = await written();
    edit(path, leaveUnfinished);
    await expectRefusal("UPDATE_UNFINISHED", "record 0 .* 50 ms", run("show", name, 0));
    expect(await printed("show", name, 1)).toBe("3\n");
    await printed("write", name, 1);
    expect((await open({ name })).snapshot(0)).toMatchObject({ n: 2, copies: Array(13).fill(2) });
  });

  test.for(["write", "follow"])("stops when its file is replaced during %s", async (verb) => {
    const [old, fresh] = [await written(), await written()];
    const end = run(verb, old.name, verb === "write" ? 0 : 9);
    await end.printed("ready");
    renameSync(fresh.path, old.path);
    await expectRefusal("RING_RESET", "was replaced", end);
  });

  test("refuses another schema and another count", async () => {
    const other = await generate(schema.replace("n: u32", "n: i32"));
    await expectRefusal("LAYOUT_MISMATCH", "another schema", run("write", (await written({}, other.Board)).name, 1));
    await expectRefusal(
      "LAYOUT_MISMATCH",
      "expected 4 records.*found 5",
      run("show", (await written({ count: 5 })).name),
    );
  });

  test.for([
    ["LAYOUT_MISMATCH", "not a table", (bytes) => bytes.fill(1, 0, 1)],
    ["LAYOUT_MISMATCH", "version 1 .*found 2", (bytes) => bytes.fill(2, 8, 9)],
    ["LAYOUT_MISMATCH", "damaged", (bytes) => bytes.fill(0xff, 16, 24)],
    ["LAYOUT_MISMATCH", "damaged", (bytes) => bytes.fill(0xff, 32, 40)],
    ["LAYOUT_MISMATCH", "another schema", (bytes) => bytes.fill(0xff, 52, 56)],
    ["RING_NOT_FOUND", "no table yet", (bytes) => bytes.fill(0)],
    ["RING_NOT_FOUND", "too short", (bytes) => bytes.subarray(0, 10)],
    ["RING_NOT_FOUND", "too short", (bytes) => bytes.subarray(0, 4100)],
    ["RING_NOT_FOUND", "too short", (bytes) => bytes.subarray(0, -1)],
    ["CORRUPT_RING", "more than one", (bytes, slot) => void (bytes[slot(0)] = bytes[slot(2)] = 1)],
  ])("gives %s for a damaged file: %s", async ([code, cause, damage]) => {
    const { name, path } = await written();
    edit(path, damage);
    const before = readFileSync(path);
    await expectRefusal(code, cause, run("write", name, 1));
    expect(readFileSync(path).equals(before)).toBe(true);
  });
});
