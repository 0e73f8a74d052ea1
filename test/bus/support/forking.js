// What becomes of an end in C or Rust when its process forks. ../programs/processes.h lists the commands.
import { readFileSync, renameSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { scratchRing } from "../../support/scratch.js";
import { note, older, quote, startEnd } from "./programs.js";

const PATIENTLY = { timeout: 20_000, interval: 20 };
/** From docs/ring-format.md. */
const HEARTBEAT_AT = { writer: 392, reader: 1040 };
const DAEMONS = ["daemon", "twice"];

/** Each kind of end that holds a lock: its topic, and its role. */
const HOLDERS = [
  ["Plain", "writer"],
  ["Plain", "reader"],
  ["Top", "writer"],
];

export function testForking(language) {
  function ringOf(topic) {
    const { name, path } = scratchRing();
    const start = () => startEnd(language, older, topic, name).must("nest");
    const open = async (role) => (await start()).must(`open ${role}`);
    const heartbeat = (role) => readFileSync(path).readBigInt64LE(HEARTBEAT_AT[role]);
    return { path, start, open, heartbeat };
  }

  /** An end in that role, on a ring or table that exists. */
  async function holder(topic, role) {
    const ring = ringOf(topic);
    const end = await (await ring.start()).must(...(role === "reader" ? ["open writer", "close"] : []), `open ${role}`);
    return { ...ring, end, rival: await ring.start() };
  }

  async function expectBeating({ heartbeat }, role) {
    for (let beats = 0; beats < 2; beats++) {
      const last = heartbeat(role);
      await expect.poll(() => heartbeat(role), PATIENTLY).toBeGreaterThan(last);
    }
  }

  describe.for(HOLDERS)("the %s %s", ([topic, role]) => {
    const tryOpening = (rival) => rival.ask(`open ${role}`);

    test("leaves no lock in a child when it dies", async () => {
      const { end, rival } = await holder(topic, role);
      await end.must("linger");
      expect(await tryOpening(rival)).toMatch(/^RINGBUSY/);
      await end.must("die");
      await expect.poll(() => tryOpening(rival), PATIENTLY).toBe("OK");
    });

    test("is refused to a child while the parent has it, and is none the worse when the child closes it", async () => {
      const { end, rival } = await holder(topic, role);
      const use = () => (role === "writer" ? end.put(quote(1)) : end.get(0));
      await end.must("child");
      expect(await use()).toMatch(/^RINGBUSY/);
      await end.must("close", "die");
      expect(await use()).toBe(role === "writer" ? "OK" : "TIMEOUT");
      expect(await tryOpening(rival)).toMatch(/^RINGBUSY/);
    });

    test.for(DAEMONS)("has its lock and its heartbeat after %s, with no call, and until it closes", async (command) => {
      const { end, rival, ...ring } = await holder(topic, role);
      await end.must(command);
      if (topic === "Top") await sleep(500);
      else await expectBeating(ring, role);
      expect(await tryOpening(rival)).toMatch(/^RINGBUSY/);
      await end.must("close");
      expect(await tryOpening(rival)).toBe("OK");
    });
  });

  test("a child with a session of its own takes nothing from a parent that lives on for a while", async () => {
    const { end, rival } = await holder("Plain", "writer");
    await end.must("session");
    await sleep(2000);
    await end.must("die");
    await sleep(100);
    await expect.poll(() => rival.ask("open writer"), PATIENTLY).toBe("OK");
  });

  test.for(["linger", "session"])("a dead producer's claim does not stall the bus after %s", async (command) => {
    const { open } = ringOf("Notes");
    const [dying, other, reader] = [await open("writer"), await open("writer"), await open("reader")];
    await dying.must("begin", note(1), command, "die");
    await other.must(note(2));
    expect([await reader.get(20_000), await reader.get(20_000)]).toEqual(["ABANDONED", note(2)]);
  });

  test.for([
    ["Plain", quote],
    ["Lossy", quote],
    ["Notes", note],
  ])("both ends of %s go on where they were as daemons", async ([topic, make]) => {
    const ring = ringOf(topic);
    const [writer, reader] = [await ring.open("writer"), await ring.open("reader")];
    await writer.must(make(1), make(2), make(3));
    expect(await reader.get()).toMatchObject(make(1));
    await writer.must("daemon", make(4), "twice", make(5));
    await reader.must("daemon");
    expect(await reader.getAll()).toEqual([2, 3, 4, 5]);
    for (const role of ["writer", "reader"]) await expectBeating(ring, role);
    await writer.must("close");
    expect(await reader.ask("alive")).toBe("OK false");
  });

  test("a batch that spans daemon() is published once", async () => {
    const { open } = ringOf("Plain");
    const [writer, reader] = [await open("writer"), await open("reader")];
    await writer.must("begin", quote(1), "daemon", "end");
    expect(await reader.getAll()).toEqual([1]);
  });

  test("a child that closes its end publishes and consumes nothing for the parent", async () => {
    const { open } = ringOf("Plain");
    const [writer, reader] = [await open("writer"), await open("reader")];
    await writer.must(quote(1), quote(2), "child", "close", "die");
    expect(await reader.get()).toEqual(quote(1));
    await reader.must("child", "close", "die");
    expect([await reader.ask("alive"), await writer.ask("alive")]).toEqual(["OK true", "OK true"]);
    expect(await writer.ask("drain 0")).toMatch(/^TIMEOUT/);
  });

  test("a child of one of many producers is a producer of its own", async () => {
    const { open } = ringOf("Notes");
    const [writer, reader] = [await open("writer"), await open("reader")];
    await writer.must("begin", note(1), "child", note(2), "end", "close", "die", note(3), "end");
    expect((await reader.getAll()).sort()).toEqual([1, 2, 3]);
  });

  test("a child carries on with an end that the parent left as it was", async () => {
    const ring = ringOf("Plain");
    const [writer, reader] = [await ring.open("writer"), await ring.open("reader")];
    await writer.must(quote(1), "heir", "close", "die", quote(2));
    expect([await reader.getAll(), await reader.ask("alive")]).toEqual([[1, 2], "OK true"]);
    await expectBeating(ring, "writer");
  });

  test("a child is told to open again if the parent went on, and overwrites or repeats nothing", async () => {
    const { open } = ringOf("Plain");
    const [writer, reader] = [await open("writer"), await open("reader")];
    await writer.must(quote(1), quote(2), "heir", quote(3), "die");
    expect(await writer.put(quote(4))).toMatch(/^RINGRESET/);
    expect(await reader.get()).toEqual(quote(1));
    await reader.must("heir");
    expect(await reader.getAll()).toEqual([2, 3]);
    await reader.must("die");
    expect(await reader.get(0)).toBe("RINGRESET");
    await writer.must("close", "open writer", quote(5));
    await reader.must("close", "open reader");
    expect(await reader.getAll()).toEqual([5]);
  });

  test("both ends of a table go on as daemons, and still notice that it is replaced", async () => {
    const [table, other] = [ringOf("Top"), ringOf("Top")];
    const [writer, reader] = [await table.open("writer"), await table.open("reader")];
    await writer.must("daemon", quote(7));
    expect(await (await reader.must("daemon")).ask("get")).toBe("OK 7");
    await other.open("writer");
    renameSync(other.path, table.path);
    await expect.poll(() => reader.ask("get"), PATIENTLY).toMatch(/^RINGRESET/);
    await expect.poll(() => writer.put(quote(8)), PATIENTLY).toMatch(/^RINGRESET/);
  });
}
