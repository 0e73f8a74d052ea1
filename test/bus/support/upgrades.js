// Rings and ends of different versions, with one end in the language under test and the others in this process.
import { existsSync, statSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { openReader, openWriter, range, readAll } from "../../rings/support/ends.js";
import { generate } from "../../support/generate.js";
import { scratchRing } from "../../support/scratch.js";
import { newer, note, older, quote, schemaText, startEnd } from "./programs.js";

const upgraded = (n) => ({
  ...quote(n),
  venue: 3,
  levels: quote(n).levels.map((level) => ({ ...level, orders: 1 })),
  rate: 1.5,
});
const recent = (n) => ({ ...upgraded(n), venue: 7, rate: 2.5 });

/** What a ring was made with, in place of a text of older.yaml, and what the refusal of an older reader names. */
const CONFLICTS = [
  ["a field of another type", "Quotes", "n: u32, side", "n: i32, side", /Quote\.n/],
  ["a field that was renamed", "Quotes", "side: Side,", "way: Side,", /Quote\.way/],
  ["a field that has moved", "Quotes", "{ n: u32, side", "{ first: u32, n: u32, side", /Quote\.n/],
  ["a nested record that has grown", "Quotes", "qty: u16 }", "qty: u16, more: u32 }", /size/],
  ["a size that has grown by itself", "Quotes", "Quote: { packing: c,", "Quote: { size: 32, packing: c,", /size/],
  ["an enum value with another meaning", "Quotes", "sell: 2", "sell: 3", /Side\.sell/],
  ["an enum of another type", "Quotes", "Side: { repr: u8", "Side: { repr: i8", /Side/],
  ["a case with another record", "Events", "{ 1: Add, 2: Cancel }", "{ 1: Cancel, 2: Add }", /Event\.1/],
  ["a variable field before another", "Notes", "text: {", "lead: { repr: string, len_prefix: u8 }, text: {", /Note\./],
  ["a fixed part that has grown before a variable one", "Notes", "text: {", "lead: u8, text: {", /size/],
  ["a field that the ring lacks, without a default", "Quotes", ', levels: "Level[2]"', "", /lacks Quote\.levels/],
];

export function testUpgrades(language) {
  const open = (module, topic, name, role) => startEnd(language, module, topic, name).must(`open ${role}`);

  const CHANGES = [
    ["Quotes", "a", quote(5), upgraded(5), recent(5)],
    ["Orders", "a", quote(5), upgraded(5), recent(5)],
    ["Notes", "", note(5), { ...note(5), author: "né", rank: -2 }, { ...note(5), author: "someone", rank: 4 }],
    ["Events", "a", { $type: "Add", n: 5 }, { $type: "Add", n: 5, qty: 9 }, { $type: "Add", n: 5, qty: 1 }],
    ["Events", "b", { $type: "Cancel", n: 5 }, { $type: "Cancel", n: 5 }, { $type: "Cancel", n: 5 }],
  ];

  test.for(CHANGES)("%s %s: what an older ring lacks reads as its default", async ([topic, consumer, old, filled]) => {
    const { name } = scratchRing();
    const writer = await openWriter(older[topic], { name });
    for (let count = 0; count < 3; count++) writer.publish(old);
    const reader = await open(newer, topic, name, `reader ${consumer}`.trim());
    expect([await reader.get(), await reader.get(), await reader.get()]).toMatchObject([filled, filled, filled]);
  });

  test.for(CHANGES)("%s %s: an older reader passes over what is new", async ([topic, consumer, old, , latest]) => {
    const { name } = scratchRing();
    const writer = await openWriter(newer[topic], { name });
    for (let count = 0; count < 3; count++) writer.publish(latest);
    const reader = await open(older, topic, name, `reader ${consumer}`.trim());
    expect([await reader.get(), await reader.get(), await reader.get()]).toMatchObject([old, old, old]);
  });

  test.for(CONFLICTS)("%s is refused by name", async ([, topic, text, changed, named]) => {
    const { name } = scratchRing();
    (await (await generate(schemaText("older").replace(text, changed)))[topic].openWriter({ name })).close();
    const end = startEnd(language, older, topic, name);
    const answer = await end.ask("open observer");
    expect(answer).toMatch(/^LAYOUTMISMATCH/);
    expect(answer).toMatch(named);
    // A writer has no need of defaults.
    expect(await end.ask("open replacer")).toMatch(named.source.startsWith("lacks") ? /^OK/ : /^LAYOUTMISMATCH/);
  });

  describe.for([
    ["Plain", undefined],
    ["Quotes", "a"],
    ["Orders", "a"],
  ])("replacing %s", ([topic, consumer]) => {
    const role = `reader ${consumer ?? ""}`.trim();

    async function fill(module, name, records, options) {
      const writer = await module[topic].openWriter({ name, replace: true, ...options });
      for (const record of records) writer.publish(record);
      writer.close();
    }

    test("a writer takes over only when asked to, and once the old one has closed", async () => {
      const { name, path } = scratchRing();
      const old = await openWriter(older[topic], { name, mode: 0o640 });
      old.publish(quote(0));
      const { reader, losses } = await openReader(newer[topic], { name, consumer });
      const writer = startEnd(language, newer, topic, name);
      expect(await writer.ask("open writer")).toMatch(/^LAYOUTMISMATCH .*replace/);
      expect(await writer.ask("open replacer")).toMatch(/^RINGBUSY/);
      old.shutdown();
      old.close();
      await writer.must("open replacer", recent(1), "close", "open replacer", recent(2), "shutdown");
      const got = [];
      for await (const record of reader) got.push(record);
      expect([got, losses]).toEqual([[upgraded(0), recent(1), recent(2)], []]);
      expect(await newer[topic].inspect({ name })).toMatchObject({ generation: 1 });
      expect(statSync(path).mode & 0o777).toBe(0o640);
    });

    test("a reader that is waiting goes on in the new ring", async () => {
      const { name } = scratchRing();
      await fill(older, name, [quote(0)]);
      const [reader, observer] = [await open(older, topic, name, role), await open(older, topic, name, "observer")];
      expect([await observer.get(), await reader.get()]).toEqual([quote(0), quote(0)]);
      const next = Promise.all([reader.get(), observer.get()]);
      await fill(newer, name, [recent(1)]);
      expect(await next).toEqual([quote(1), quote(1)]);
    });

    test("a consumer that was away reads each ring in turn, and the last to finish one deletes it", async () => {
      const { name, path } = scratchRing();
      await fill(older, name, [quote(0), quote(1)]);
      await fill(newer, name, []);
      await fill(older, name, [quote(2)]);
      await fill(newer, name, [recent(3)]);
      const retired = () => range(0, 4).filter((generation) => existsSync(`${path}.replaced-${generation}`));
      expect(retired()).toEqual([0, 2]);
      const reader = await open(newer, topic, name, role);
      expect(await reader.get()).toEqual(upgraded(0));
      await reader.must("release", "close", `open ${role}`);
      expect(await reader.getAll()).toEqual([1, 2, 3]);
      if (consumer) {
        expect(retired()).toEqual([0, 2]);
        const other = (await openReader(older[topic], { name, consumer: "b" })).reader;
        expect(readAll(other)).toEqual(range(0, 4));
      }
      expect(retired()).toEqual([]);
    });
  });

  test("a reader of an overwriting ring follows it, and is told if it came too late", async () => {
    const { name } = scratchRing();
    const old = await openWriter(older.Lossy, { name });
    const reader = await open(older, "Lossy", name, "reader");
    old.publish(quote(0));
    old.close();
    const writer = await openWriter(newer.Lossy, { name, replace: true });
    for (const n of range(1, 21)) writer.publish(recent(n));
    expect([...(await reader.getAll()), await reader.ask("lost")]).toEqual([0, "LAPPED", "OK 20"]);
    writer.publish(recent(21));
    expect(await reader.get()).toEqual(quote(21));
  });

  test("replacing keeps an eviction, and can change who the consumers are", async () => {
    const { name } = scratchRing();
    const { Quotes } = await generate(schemaText("older").replace("8, consumers: [a, b]", "8, consumers: [c, b]"));
    (await Quotes.openWriter({ name })).close();
    Quotes.evict("b", { name });
    const writer = startEnd(language, older, "Quotes", name);
    expect(await writer.ask("open writer")).toMatch(/^LAYOUTMISMATCH .*consumers/);
    await writer.must("open replacer");
    expect((await Quotes.inspect({ name })).consumers).toMatchObject([
      { name: "a", evicted: false },
      { name: "b", evicted: true },
    ]);
  });
}
