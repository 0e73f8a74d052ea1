// Named consumers and many producers, with one end in the language under test and the others in this process.
import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { isPending, openReader, openWriter, range, readAll } from "../../rings/support/ends.js";
import { scratchRing } from "../../support/scratch.js";
import { note, older, quote, startEnd } from "./programs.js";

export function testConsumers(language) {
  const open = (topic, name, role) => startEnd(language, older, topic, name).must(`open ${role}`);

  test("each consumer gets every record, and resumes where it stopped", async () => {
    const { name } = scratchRing();
    const a = await open("Quotes", name, "creator a");
    const writer = await openWriter(older.Quotes, { name });
    for (const n of range(0, 5)) writer.publish(quote(n));
    expect([await a.get(), await a.get()]).toEqual([quote(0), quote(1)]);
    await a.must("release", "close", "open reader a");
    expect(await a.getAll()).toEqual([2, 3, 4]);
    expect(readAll((await openReader(older.Quotes, { name, consumer: "b" })).reader)).toEqual(range(0, 5));
  });

  test("a consumer must have one of the ring's names, and be the only one with it", async () => {
    const { name } = scratchRing();
    await openReader(older.Quotes, { name, consumer: "b", create: true });
    const end = startEnd(language, older, "Quotes", name);
    expect(await end.ask("open reader")).toMatch(/^INVALIDARGUMENT .*a, b/);
    expect(await end.ask("open reader c")).toMatch(/^INVALIDARGUMENT .*a, b/);
    expect(await end.ask("evict c")).toMatch(/^INVALIDARGUMENT/);
    expect(await end.ask("open reader b")).toMatch(/^RINGBUSY .*consumer b/);
    await end.must("open reader a");
    await expect(older.Quotes.openReader({ name, consumer: "a" })).rejects.toMatchObject({ code: "RING_BUSY" });
  });

  test.for([
    ["Quotes", 8],
    ["Orders", 64],
  ])("a writer of %s waits for the slowest, names it, and goes on once it is evicted", async ([topic, slots]) => {
    const { name } = scratchRing();
    await (await startEnd(language, older, topic, name).must("open creator a", "close")).must("evict a");
    const writer = await open(topic, name, "writer");
    const { reader } = await openReader(older[topic], { name, consumer: "a" });
    await writer.must(...range(0, slots).map(quote));
    expect(readAll(reader)).toEqual(range(0, slots));
    expect(await writer.put(quote(slots))).toMatch(/^RINGFULL .*slowest consumer is b/);
    older[topic].evict("b", { name });
    await writer.must(...range(slots, 2 * slots).map(quote));
    expect(await writer.put(quote(0))).toMatch(/^RINGFULL .*slowest consumer is a/);
    older[topic].evict("a", { name });
    await writer.must(...range(0, 2 * slots).map(quote));
  });

  test.for(["Quotes", "Orders"])("an evicted consumer of %s is told what it lost, and counts again", async (topic) => {
    const { name } = scratchRing();
    const writer = await openWriter(older[topic], { name });
    const a = await open(topic, name, "reader a");
    for (const consumer of ["a", "b"]) older[topic].evict(consumer, { name });
    for (const n of range(0, 100)) writer.publish(quote(n));
    expect([...(await a.getAll()), await a.ask("lost")]).toEqual(["EVICTED", "OK 100"]);
    const { capacity } = writer.stats();
    for (const n of range(0, capacity)) writer.publish(quote(n));
    expect(() => writer.publish(quote(0))).toThrow(/slowest consumer is a/);
    expect(await a.getAll()).toEqual(range(0, capacity));
  });

  test("one that is back before anything was overwritten has lost nothing", async () => {
    const { name } = scratchRing();
    const writer = await openWriter(older.Quotes, { name });
    older.Quotes.evict("a", { name });
    for (const n of range(0, 8)) writer.publish(quote(n));
    expect(await (await open("Quotes", name, "reader a")).getAll()).toEqual(range(0, 8));
  });

  test("one that is evicted in the middle of a run never reads a torn record", async () => {
    const { name } = scratchRing();
    const writer = await openWriter(older.Orders, { name });
    const a = await open("Orders", name, "reader a");
    for (const n of range(0, 64)) writer.publish(quote(n));
    const got = [await a.get()];
    for (const consumer of ["a", "b"]) older.Orders.evict(consumer, { name });
    for (const n of range(64, 200)) writer.publish(quote(n));
    while (got.at(-1) !== "EVICTED") got.push(await a.get());
    got.pop();
    expect(got).toEqual(range(0, got.length).map(quote));
    expect(await a.ask("lost")).toBe(`OK ${200 - got.length}`);
  });

  test("a writer's peer is alive while every consumer that is not evicted is", async () => {
    const { name } = scratchRing();
    const writer = await open("Quotes", name, "writer");
    await openReader(older.Quotes, { name, consumer: "b" });
    expect(await writer.ask("alive")).toBe("OK false");
    older.Quotes.evict("a", { name });
    await expect.poll(() => writer.ask("alive"), { timeout: 60_000 }).toBe("OK true");
  });

  test.for(["Plain", "Lossy", "Quotes", "Orders", "Notes"])("a new ring of %s is the same as Node's", async (topic) => {
    const [theirs, ours] = [scratchRing(), scratchRing()];
    await (await open(topic, theirs.name, "writer")).must("close");
    (await openWriter(older[topic], { name: ours.name })).close();
    const withoutTimes = ({ path }) => readFileSync(path).fill(0, 64, 72).fill(0, 392, 400);
    expect(withoutTimes(theirs).equals(withoutTimes(ours))).toBe(true);
    const createdOf = ({ path }) => Number(readFileSync(path).readBigUInt64LE(64)) / 1000;
    for (const ring of [theirs, ours]) expect(Math.abs(createdOf(ring) - Date.now())).toBeLessThan(600_000);
  });
}

export function testProducers(language) {
  describe.for([
    ["Orders", quote, "a"],
    ["Notes", note, undefined],
  ])("%s", ([topic, make, consumer]) => {
    const open = (name, role, speaker = language) => startEnd(speaker, older, topic, name).must(`open ${role}`);
    const readerRole = `creator ${consumer ?? ""}`.trim();

    test("two producers take turns for several laps, alone and in batches", async () => {
      const { name } = scratchRing();
      const { reader, losses } = await openReader(older[topic], { name, consumer, create: true });
      if (consumer) older[topic].evict("b", { name });
      const [theirs, ours] = [await open(name, "writer"), await openWriter(older[topic], { name })];
      for (let n = 0; n < 240; n += 12) {
        await theirs.must(make(n), "begin", ...range(n + 1, n + 2 + (n % 5)).map(make), "end");
        ours.batch(() => range(n + 2 + (n % 5), n + 11).forEach((each) => ours.publish(make(each))));
        ours.publish(make(n + 11));
        expect(readAll(reader, (record) => record.toJSON().n)).toEqual(range(n, n + 12));
      }
      expect(losses).toEqual([]);
    });

    test("a reader waits for a producer that is stopped, and is finished only after its claim", async () => {
      const { name } = scratchRing();
      const reader = await open(name, readerRole);
      const stopped = await (await open(name, "writer")).must(make(0), "begin", make(1));
      stopped.child.kill("SIGSTOP");
      const writer = await openWriter(older[topic], { name });
      writer.publish(make(2));
      writer.shutdown();
      expect([await reader.get(), await reader.get(300)]).toEqual([make(0), "TIMEOUT"]);
      const next = reader.get();
      expect(await isPending(next)).toBe(true);
      stopped.child.kill("SIGCONT");
      expect(await stopped.put(make(3))).toMatch(/^CLOSED/);
      await stopped.must("end");
      expect([await next, ...(await reader.getAll())]).toEqual([make(1), 2, "FINISHED"]);
    });

    test("a reader skips and reports the claim of a producer that has died", async () => {
      const { name } = scratchRing();
      const reader = await open(name, readerRole);
      const doomed = await (await open(name, "writer")).must(make(0), "begin", make(1));
      (await openWriter(older[topic], { name })).publish(make(2));
      expect(await reader.get()).toEqual(make(0));
      const next = reader.get();
      await doomed.kill();
      expect([await next, await reader.get()]).toEqual(["ABANDONED", make(2)]);
    });

    test("a producer clears the claim that it finds in its seat", async () => {
      const { name } = scratchRing();
      await (await (await open(name, "writer", "Node")).must("begin", make(0))).kill();
      await (await open(name, "writer")).must(make(1));
      const { reader, losses } = await openReader(older[topic], { name, observe: true });
      expect([...readAll(reader), ...readAll(reader)]).toEqual([1]);
      expect(losses).toMatchObject([{ reason: "abandoned", lost: consumer ? 1 : 16 }]);
    });
  });
}
