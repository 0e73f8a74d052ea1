// Ends that come before their ring or their feed, or that outlast it.
import { renameSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { isPending, openReader, openWriter, range, readAll } from "../../rings/support/ends.js";
import { scratchRing } from "../../support/scratch.js";
import { note, older, quote, startEnd } from "./programs.js";

async function runFeed(topic, name, numbers) {
  const writer = await older[topic].openWriter({ name });
  for (const n of numbers) writer.publish(quote(n));
  writer.shutdown();
  writer.close();
}

export function testStarting(language) {
  const open = (topic, name, role) => startEnd(language, older, topic, name).must(`open ${role}`);

  test("a reader that opens a finished feed with nothing to read waits for the next writer", async () => {
    for (const [topic, role] of [
      ["Plain", "reader"],
      ["Orders", "reader a"],
      ["Lossy", "reader"],
    ]) {
      const { name } = scratchRing();
      await runFeed(topic, name, [0]);
      const reader = await open(topic, name, role);
      if (topic !== "Lossy") {
        expect(await reader.getAll()).toEqual([0, "FINISHED"]);
        await reader.must("close", `open ${role}`);
      }
      expect(await reader.get(20)).toBe("TIMEOUT");
      await runFeed(topic, name, [1]);
      expect(await reader.getAll()).toEqual([1, "FINISHED"]);

      await reader.must("close", `open ${role}`);
      await sleep(2);
      await runFeed(topic, name, []);
      expect(await reader.getAll(), "a feed without records ends too").toEqual(["FINISHED"]);
    }
  });

  test("a ring that appears while a reader waits for it is read from its start, or the loss is told", async () => {
    const { name, path } = scratchRing();
    const [staged, reader] = [scratchRing(), startEnd(language, older, "Lossy", name)];
    for (const [count, expected] of [
      [3, [0, 1, 2]],
      [0, []],
      [20, ["LAPPED"]],
    ]) {
      await runFeed("Lossy", staged.name, range(0, count));
      // Any answer shows that the program has started.
      await reader.ask("evict nobody");
      const opening = reader.ask("open patient");
      await sleep(200);
      renameSync(staged.path, path);
      expect([await opening, await reader.getAll()]).toEqual(["OK", [...expected, "FINISHED"]]);
      await reader.must("close");
      older.Lossy.remove({ name });
    }
  });

  test("a writer whose ring is removed goes on while it has its consumer, and is told once it has none", async () => {
    const { name } = scratchRing();
    const writer = await open("Plain", name, "writer");
    const { reader } = await openReader(older.Plain, { name });
    older.Plain.remove({ name });
    await sleep(600);
    await writer.must(quote(0), quote(1));
    expect(readAll(reader)).toEqual([0, 1]);
    reader.close();
    await sleep(600);
    await writer.must("drain 60000");
    const told = /^RINGRESET .*removed and lacks a consumer/;
    await expect.poll(() => writer.put(quote(2)), { timeout: 60_000, interval: 300 }).toMatch(told);
  });

  test("so is one that waits to be drained", async () => {
    const { name } = scratchRing();
    const drained = (await (await open("Plain", name, "writer")).must(quote(0))).ask("drain 60000");
    expect(await isPending(drained)).toBe(true);
    older.Plain.remove({ name });
    expect(await drained).toMatch(/^RINGRESET .*removed/);
  });

  if (language === "Node") return;

  test.for([
    ["Plain", quote],
    ["Notes", note],
  ])("a consumer of %s that closes gets its last record again, unless it releases it", async ([topic, record]) => {
    const { name } = scratchRing();
    const writer = await openWriter(older[topic], { name });
    for (const n of range(0, 4)) writer.publish(record(n));
    const reader = await open(topic, name, "reader");
    const next = async () => (await reader.get()).n;
    expect([await next(), await next()]).toEqual([0, 1]);
    await reader.must("close", "open reader", "close", "open reader");
    expect(await next()).toBe(1);
    await reader.must("release", "close", "open reader");
    expect(await reader.getAll()).toEqual([2, 3]);
    await reader.must("close");
    expect(writer.stats().lag).toBe(0);
  });
}
