// What becomes of records that are unread when their ring is replaced.
import { chownSync, existsSync, readFileSync, statSync } from "node:fs";
import { expect, test } from "vitest";
import { isPending, openReader, openWriter, range, readAll } from "../../rings/support/ends.js";
import { generate } from "../../support/generate.js";
import { scratchRing } from "../../support/scratch.js";
import { newer, older, quote, schemaText, startEnd } from "./programs.js";

/** `Quotes` has the consumers c and a here, where the programs have a and b, and `Plain` has none. */
const other = await generate(schemaText("older").replace("8, consumers: [a, b]", "8, consumers: [c, a]"));

async function fill(topic, name, ...numbers) {
  const writer = await topic.openWriter({ name, replace: true });
  for (const n of numbers) writer.publish(quote(n));
  writer.close();
}

async function finish(topic, name, consumer) {
  const { reader } = await openReader(topic, { name, consumer });
  const numbers = readAll(reader);
  reader.close();
  return numbers;
}

export function testReplacing(language) {
  const start = (topic, name, module = older) => startEnd(language, module, topic, name);
  const consumersOf = async (name) => (await newer.Quotes.inspect({ name })).consumers;

  test("positions go on across it, and so do a consumer's losses and evictions", async () => {
    const { name } = scratchRing();
    const a = await start("Quotes", name).must("open creator a");
    const loseAll = async (topic) => {
      await start("Quotes", name).must("evict a", "evict a", "evict b");
      await fill(topic, name, ...range(0, 20));
    };
    await loseAll(older.Quotes);
    expect(await a.getAll()).toEqual(["EVICTED"]);
    await loseAll(older.Quotes);
    // It meets the second loss in the old ring, after the new one has taken the counts over.
    await start("Quotes", name, newer).must("open replacer", quote(0), "close");
    expect(await a.getAll()).toEqual(["EVICTED", 0]);
    await start("Quotes", name).must("open replacer", "close");
    expect(await consumersOf(name)).toMatchObject([
      { name: "a", losses: 2, lost: 40, evictions: 2 },
      { name: "b", losses: 0, lost: 0, evictions: 1 },
    ]);
    expect((await openReader(older.Quotes, { name, observe: true, from: "latest" })).reader.position).toBe(41n);
    const created = [`/dev/shm${name}`, `/dev/shm${name}.replaced-0`].map((path) =>
      readFileSync(path).readBigUInt64LE(64),
    );
    expect(created[0]).toBe(created[1]);
  });

  test("a reader does not take a ring that was made anew for the one that replaced its own", async () => {
    const { name } = scratchRing();
    const a = await start("Quotes", name).must("open creator a");
    await fill(newer.Quotes, name, 0);
    newer.Quotes.remove({ name });
    await fill(older.Quotes, name);
    await fill(newer.Quotes, name, 1);
    expect(await a.get(0)).toBe("RINGRESET");
  });

  test("the readers of an overwriting ring count their losses together, and an observer none", async () => {
    const { name } = scratchRing();
    const writer = await openWriter(older.Lossy, { name });
    const readers = await Promise.all(
      ["reader", "reader", "observer"].map((role) => start("Lossy", name).must(`open ${role}`)),
    );
    for (const n of range(0, 100)) writer.publish(quote(n));
    for (const reader of readers) expect(await reader.getAll()).toEqual(["LAPPED"]);
    expect((await older.Lossy.inspect({ name })).consumer).toMatchObject({ losses: 2, lost: 200 });
  });

  test.for([
    ["gets its first consumers", older.Plain, "Quotes", [undefined], "without a name"],
    ["loses its names", older.Quotes, "Plain", ["a", "b"], "a"],
    ["loses a consumer", other.Quotes, "Quotes", ["c"], "c"],
  ])("a topic that %s waits until nobody's records would be stranded", async ([, before, after, leaving, named]) => {
    const { name } = scratchRing();
    await fill(before, name, 0, 1);
    const writer = start(after, name);
    expect(await writer.ask("open replacer")).toMatch(
      new RegExp(`^RINGBUSY .*2 slots unread by its consumer ${named},`),
    );
    for (const consumer of leaving) expect(await finish(before, name, consumer)).toEqual([0, 1]);
    await writer.must("open replacer");
  });

  test("so it does for records in an earlier ring, unless their consumer is evicted", async () => {
    const { name } = scratchRing();
    await fill(older.Quotes, name, 0);
    await finish(older.Quotes, name, "a");
    await fill(newer.Quotes, name);
    const writer = start("Plain", name);
    expect(await writer.ask("open replacer")).toMatch(/^RINGBUSY .*1 slots unread by its consumer b.*evict it/);
    older.Quotes.evict("b", { name });
    await writer.must("open replacer");
  });

  test("a new consumer may start before the writer that adds it, and one that moves has its own heartbeat", async () => {
    const { name } = scratchRing();
    const old = await openWriter(other.Quotes, { name });
    other.Quotes.evict("c", { name });
    old.publish(quote(0));
    const [a, b] = [
      await start("Quotes", name).must("open reader a"),
      await start("Quotes", name).must("open reader b"),
    ];
    old.publish(quote(1));
    old.shutdown();
    old.close();
    expect([await b.get(20), await b.ask("lag")]).toEqual(["TIMEOUT", "OK 0"]);
    const first = b.get();
    await fill(newer.Quotes, name, 2);
    expect([(await first).n, await a.getAll()]).toEqual([2, [0, 1, 2]]);
    await b.must("close");
    expect(await consumersOf(name)).toMatchObject([{ ready: true }, { ready: false }]);
    expect(await b.ask("open reader d")).toMatch(/^INVALIDARGUMENT .*a, b/);
  });

  test.for([
    ["Plain", "reader"],
    ["Orders", "reader a"],
  ])("the lag of %s counts the rings before, and the writer drains them", async ([topic, role]) => {
    const { name } = scratchRing();
    await fill(older[topic], name, 0, 1);
    await fill(newer[topic], name, 2);
    if (topic === "Orders") older.Orders.evict("b", { name });
    const writer = await start(topic, name).must("open replacer");
    expect([await writer.ask("lag"), await writer.ask("drain 20")]).toEqual([
      "OK 3",
      expect.stringMatching(/^TIMEOUT/),
    ]);
    await writer.must(quote(3));
    const reader = await start(topic, name).must(`open ${role}`);
    expect(await reader.ask("lag")).toBe("OK 4");
    const state = await older[topic].inspect({ name });
    expect(state).toMatchObject({ lag: 4, replacedLag: 3, consumer: { state: "alive" } });
    if (topic === "Orders") expect(state.consumers).toMatchObject([{ lag: 4, state: "alive" }, { lag: 4 }]);
    const drained = writer.ask("drain 60000");
    expect(await isPending(drained)).toBe(true);
    expect([await reader.getAll(), await drained, await writer.ask("lag")]).toEqual([[0, 1, 2, 3], "OK", "OK 0"]);
  });

  test("from: latest passes over the rings before, for good", async () => {
    const { name, path } = scratchRing();
    await fill(older.Plain, name, 1, 2);
    await fill(newer.Plain, name, 3, 4);
    const reader = await start("Plain", name).must("open latest", "close");
    await fill(newer.Plain, name, 5);
    expect(await (await reader.must("open reader")).getAll()).toEqual([5]);
    expect(existsSync(`${path}.replaced-0`)).toBe(false);
  });

  test.for(["before", "after"])(
    "a consumer that was evicted %s the replacement counts again once it reads",
    async (when) => {
      const { name } = scratchRing();
      const writer = start("Quotes", name, newer);
      await fill(older.Quotes, name, 0, 1, 2, 3, 4);
      const reader = await start("Quotes", name).must("open reader b");
      if (when === "before") await writer.must("evict b");
      await fill(newer.Quotes, name, 5);
      if (when === "after") await writer.must("evict b");
      expect((await consumersOf(name))[1].evicted).toBe(true);
      expect((await reader.get()).n).toBe(0);
      expect((await consumersOf(name))[1].evicted).toBe(false);

      await reader.must("close");
      await writer.must("evict b");
      await reader.must("open reader b");
      expect((await consumersOf(name))[1].evicted).toBe(false);
    },
  );

  test.for([
    ["Plain", ""],
    ["Quotes", " a"],
  ])("a second reader of %s cannot push out one that has yet to follow", async ([topic, consumer]) => {
    const { name, path } = scratchRing();
    await fill(older[topic], name);
    const running = await start(topic, name).must(`open reader${consumer}`);
    const second = start(topic, name);
    await (await start(topic, name, newer).must("open replacer", quote(0))).must("close");
    for (const role of ["reader", "latest"]) expect(await second.ask(`open ${role}${consumer}`)).toMatch(/^RINGBUSY/);
    expect(await running.getAll()).toEqual([0]);
    expect(existsSync(`${path}.replaced-0`)).toBe(false);
  });

  test("the new ring has the old one's owner and group, or is not made", async (context) => {
    if (process.getuid() !== 0) context.skip("only root can give a file away");
    const { name, path } = scratchRing();
    (await older.Plain.openWriter({ name, mode: 0o660 })).close();
    chownSync(path, 65534, 4242);
    await start("Plain", name, newer).must("open replacer", "close");
    expect(statSync(path)).toMatchObject({ uid: 65534, gid: 4242, mode: 0o100660 });

    const outsider = await start("Plain", name).must("unroot");
    expect(await outsider.ask("open replacer")).toMatch(/^PERMISSIONDENIED/);
    expect(await newer.Plain.inspect({ name })).toMatchObject({ generation: 1 });
  });
}
