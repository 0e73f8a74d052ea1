import { generate as generateFiles, loadSchema } from "layoutgen";
import { inspect, publish, record, tail } from "layoutgen/tools";
import { expect, onTestFinished, test } from "vitest";
import { openWriter, publishRange } from "../rings/support/ends.js";
import { overwrite } from "../rings/support/images.js";
import { workspace } from "../support/cli.js";
import { generate } from "../support/generate.js";
import { startPeer } from "../support/peers.js";
import { all } from "./support.js";

const schema = `
records:
  Item: { fields: { n: u64 } }
  Cell: { fields: { seq: u64 } }
ring_layouts:
  Plain:
    header:
      beat: { at: 1024, repr: u64 }
    data_at: 2048
    slot_count: 256
    cursors:
      published: { at: 0, repr: atomic_u64, unit: slots }
      consumed: { at: 8, repr: atomic_u64, unit: slots }
    framing: { kind: slots }
    lifecycle: { producer: { heartbeat: beat } }
  Stamped:
    data_at: 64
    slot_count: 16
    cursors:
      claimed: { at: 0, repr: atomic_u64, unit: slots }
      consumed: { at: 8, repr: atomic_u64, unit: slots }
    framing: { kind: slots, record_header: Cell, commit: stamp, stamp: { field: seq, ready: n + 1, free: n } }
topics:
  Items: { payload: Item, shm_ring: { path: ring, layout: Plain, on_overflow: block } }
  Cells: { payload: Item, shm_ring: { path: ring, layout: Stamped, on_overflow: block } }
  Bus: { payload: Item, shm_ring: { on_overflow: block, consumers: [near, far] } }`;
const { Bus, Cells, Items } = await generate(schema);

function placeOf(topic, text = schema) {
  const folder = workspace({ "s.yaml": text });
  return { ...folder, address: { schema: folder.path("s.yaml"), topic, path: folder.path("ring") } };
}

test("it and tail read stamped slots", async () => {
  const { address } = placeOf("Cells");
  publishRange(await openWriter(Cells, { path: address.path }), 0, 4);
  expect(await inspect(address)).toMatchObject({ capacity: 16, used: 4, lag: 4, rate: { published: 0, consumed: 0 } });
  expect(await all(tail(address, { follow: false }))).toEqual(["0", "1", "2", "3"].map((n) => ({ n })));
});

test("only they may look at a ring whose layout assumes, and they say so", async () => {
  const { address, path, run } = placeOf("Cells", schema.replace("data_at: 64", "data_at: 64\n    assumed: [data_at]"));
  publishRange(await openWriter(Cells, { path: address.path }), 0, 1);
  expect(await run(["inspect", "s.yaml", "Cells"])).toMatch(/assuming +data_at, so what is shown may be wrong/);
  const notices = [];
  expect(await all(tail(address, { follow: false, onNotice: (notice) => notices.push(notice) }))).toEqual([{ n: "0" }]);
  expect(notices).toEqual([{ isWarning: true, message: expect.stringContaining("only assumes data_at") }]);

  for (const source of [address.schema, loadSchema(address.schema, { assuming: true })]) {
    for (const call of [
      () => generateFiles(source, { out: path("out") }),
      () => publish([], { ...address, schema: source }),
      () => record({ ...address, schema: source }, path("day.mcap"), { consumer: true }),
    ]) {
      await expect(call()).rejects.toMatchObject({ name: "SchemaError", message: expect.stringContaining("data_at") });
    }
  }
});

test("a consumer that was killed long ago is silent, for a program as for the command", async () => {
  const { path } = workspace();
  (await openWriter(Bus, { path: path("ring") })).close();
  const entry = Buffer.alloc(16);
  entry.writeUInt32LE(1);
  entry.writeBigInt64LE(BigInt(Date.now() - 600_000), 8);
  overwrite(path("ring"), entry, 1032);
  const states = [{ state: "silent" }, { state: "absent" }];
  const { consumers, producer } = await Bus.inspect({ path: path("ring") });
  expect([consumers, consumers[0].ready, producer.state]).toMatchObject([states, false, "absent"]);
  expect(consumers[0].heartbeatAgeMs).toBeGreaterThan(599_000);
  expect(await inspect({ path: path("ring") })).toMatchObject({
    consumers: states,
    constants: { magic: "0x4C41594F55544731", version: "2", consumer_count: "2" },
  });
});

test("a producer whose clock is an hour behind is alive while its heartbeat moves", async () => {
  const { path } = workspace({ ring: Buffer.alloc(4096) });
  const beat = () =>
    overwrite(path("ring"), Buffer.from(BigUint64Array.of(BigInt(Date.now() - 3_600_000)).buffer), 1024);
  beat();
  const timer = setInterval(beat, 10);
  onTestFinished(() => clearInterval(timer));
  for (let look = 0; look < 2; look++)
    expect((await Items.inspect({ path: path("ring") })).producer.state).toBe("alive");
});

test("a heartbeat that changes all the time is never seen torn", async (context) => {
  const path = workspace({ ring: Buffer.alloc(4096) }).path("ring");
  await startPeer(context, "racing-words.c", [path]).printed("racing");
  // The peer stores one number in both halves.
  for (let look = 0; look < 1000; look++) {
    const { header, producer } = await Items.inspect({ path });
    expect(header.beat >> 32n).toBe(header.beat & 0xffffffffn);
    expect(Math.abs(producer.heartbeat / Math.floor(producer.heartbeat / 2 ** 32) - (2 ** 32 + 1)) || 0).toBeLessThan(
      1e-3,
    );
  }
});
