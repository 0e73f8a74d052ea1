import { openStored } from "layoutgen/tools";
import { expect, onTestFinished, test } from "vitest";
import { layoutError, openWriter, readAll } from "../rings/support/ends.js";
import { generate } from "../support/generate.js";
import { scratchRing } from "../support/scratch.js";

const schemaWith = (more) => `
records: { Tick: { fields: { id: u64 ${more} } } }
topics: { Ticks: { payload: Tick, shm_ring: { on_overflow: block, consumers: [risk] } } }`;
const [older, newer] = await Promise.all(
  [schemaWith(""), schemaWith(", qty: { repr: u32, default: 1 }")].map(generate),
);

async function opened(opening) {
  const end = await opening;
  onTestFinished(() => end.close());
  return end;
}

test("a ring is written and read by the schema that it carries", async () => {
  const { name } = scratchRing();
  (await older.Ticks.openWriter({ name })).close();
  const topic = await openStored({ name });
  expect([topic.place, topic.payload, JSON.parse(topic.schema).records.Tick.size]).toEqual([name, "Tick", 8]);
  (await opened(topic.openWriter())).publish(topic.fromJSON({ id: "9007199254740993" }));
  expect((await topic.inspect()).lag).toBe(1);
  const reader = await opened(topic.openReader({ consumer: "risk" }));
  expect(readAll(reader, (tick) => [tick.id, topic.toJSON(tick)])).toEqual([
    [2n ** 53n + 1n, { id: "9007199254740993" }],
  ]);
});

test("a consumer gets a schema by which it can read what waits in a ring that was replaced", async () => {
  const { name } = scratchRing();
  const first = await openWriter(older.Ticks, { name });
  first.publish({ id: 1n });
  first.close();
  (await openWriter(newer.Ticks, { name, replace: true })).publish({ id: 2n, qty: 5 });
  const reader = await opened((await openStored({ name }, { consumer: "risk" })).openReader());
  expect(readAll(reader, ({ id }) => id)).toEqual([1n, 2n]);
});

test.for([
  [() => ({ name: scratchRing().name }), layoutError("RING_NOT_FOUND")],
  [() => ({ nmae: "/ticks" }), layoutError("INVALID_ARGUMENT", '"nmae" is unknown')],
  [() => ({}), layoutError("INVALID_ARGUMENT", "`name` or `path`")],
  [() => "/ticks", layoutError("INVALID_ARGUMENT", "expected an address")],
])("a wrong address is refused by name (%#)", async ([address, error]) => {
  await expect(openStored(address())).rejects.toEqual(error);
});
