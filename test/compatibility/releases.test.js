// Each folder of frozen/ has a release's schema, a ring of each topic, and their records.
import { copyFileSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { FROZEN, packedSchema } from "../support/frozen.js";
import { generate } from "../support/generate.js";
import { scratchFolder, scratchRing } from "../support/scratch.js";
import { connect, hex, openReader, openWriter, readAll } from "../rings/support/ends.js";

const rawBytes = { toJSON: hex, fromJSON: (text) => Buffer.from(text, "hex") };

const releases = readdirSync(FROZEN).filter((release) => existsSync(join(FROZEN, release, "rings.json")));

describe.for(releases)("release %s", async (release) => {
  const file = (name) => join(FROZEN, release, name);
  const rings = JSON.parse(readFileSync(file("rings.json"), "utf8"));
  // Two ends in Node shared a ring that Agrona itself would refuse, so they take a copy of its layout without its rules.
  const text = packedSchema(release).replace("layoutgen:agrona", "test/fixtures/schemas/agrona.yaml");
  const generated = await generate(text);

  test.for(Object.keys(rings))("opens the ring of %s whole, and goes on writing it", async (name) => {
    const { payload, unread, reader: options = { from: "earliest" } } = rings[name];
    const [topic, type] = [generated[name], generated[payload] ?? rawBytes];
    const { path } = scratchRing();
    copyFileSync(file(`${name}.ring`), path);
    const { reader, losses } = await openReader(topic, { path, ...options });
    const readJson = () => readAll(reader, (view) => type.toJSON(view));
    expect(readJson()).toEqual(unread);

    const writer = await openWriter(topic, { path });
    for (const json of unread) {
      writer.publish(type.fromJSON(json));
      expect(readJson()).toEqual([json]);
    }
    expect(losses).toEqual([]);
  });

  // The tag of an Envelope is in its ring's header.
  test.for(Object.values(rings).filter(({ payload }) => !["bytes", "Envelope"].includes(payload)))(
    "encodes, decodes and scans $payload",
    ({ payload, unread }) => {
      const type = generated[payload];
      for (const json of unread) {
        const bytes = type.encode(type.fromJSON(json));
        expect([type.decode(bytes), ...type.scan(bytes)].map((value) => type.toJSON(value))).toEqual([json, json]);
      }
    },
  );

  if (generated.Top) {
    test("opens its table, and goes on updating it", async () => {
      const { path } = scratchRing();
      copyFileSync(file("Top.table"), path);
      const table = await generated.Top.open({ path, write: true });
      onTestFinished(() => table.close());
      table.update((level) => void level.qty++, 1);
      const [first, second] = rings.Levels.unread;
      const found = [0, 1].map((index) => generated.Level.toJSON(table.snapshot(index)));
      expect(found).toEqual([first, { ...second, qty: second.qty + 1 }]);
    });
  }

  test("writes in place, reads in batches, and scans", async () => {
    const { Level, Levels } = generated;
    const { writer, reader } = await connect(Levels);
    for (const qty of [1, 2]) writer.write((level) => void (level.qty = qty));
    const copies = [];
    reader.drain((batch) => void copies.push(...Array.from(batch, (level) => Level.encode(level))));
    expect(Array.from(Level.scan(Buffer.concat(copies)), ({ qty }) => qty)).toEqual([1, 2]);
  });

  test("carries a record over a socket", async () => {
    const { writer, reader } = await connect(generated.OverSocket, { where: { path: join(scratchFolder(), "s") } });
    await writer.waitForReaders(1);
    await writer.send(rings.Levels.unread.map(generated.Level.fromJSON)[0]);
    const { value } = await reader[Symbol.asyncIterator]().next();
    expect(generated.Level.toJSON(value)).toEqual(rings.Levels.unread[0]);
  });
});
