import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { inspect, metrics, serveMetrics } from "layoutgen/tools";
import { expect, onTestFinished, test } from "vitest";
import { layoutError, openReader, openWriter, publishRange, readAll, until } from "../rings/support/ends.js";
import { expectNoControls, hostileText, workspace } from "../support/cli.js";
import { generate } from "../support/generate.js";
import { start, startScript } from "../support/processes.js";
import { scratchRing } from "../support/scratch.js";
import { requireTools } from "../support/tools.js";
import { freePort } from "../transports/nats-server.js";

const SCHEMA = `
records: { Item: { fields: { n: u32 } } }
topics:
  Bus: { payload: Item, shm_ring: { on_overflow: fail, slot_count: 8, consumers: [book, risk] } }
  Lossy: { payload: Item, shm_ring: { on_overflow: drop, slot_count: 8 } }
  Blobs: { payload: bytes, shm_ring: { on_overflow: fail, buffer_size: 256 } }
  Socket: { payload: Item, unix: { path: feed.sock } }
regions:
  Top: { record: Item, count: 4, seqlock: true }`;
const topics = await generate(SCHEMA);
const { Blobs, Bus, Lossy, Top } = topics;

/** A bus whose book has lost 20 records and is 3 behind, and whose risk is evicted. */
async function troubledBus(where = { name: scratchRing().name }) {
  const writer = await openWriter(Bus, where);
  const { reader } = await openReader(Bus, { ...where, consumer: "book" });
  for (const consumer of ["book", "risk"]) Bus.evict(consumer, where);
  publishRange(writer, 0, 20);
  readAll(reader);
  publishRange(writer, 20, 23);
  return { where, writer, reader };
}

async function tableAt({ name } = scratchRing()) {
  const table = await Top.open({ name, write: true });
  onTestFinished(() => table.close());
  table.update((item) => void (item.n = 1), 2);
  return { name, table };
}

/** The values by metric and consumer, of one name. */
function valuesIn(text, name) {
  const samples = [...text.matchAll(/^layoutgen_(\w+)\{name="(.*?)"(?:,consumer="(.*?)")?.*\} (.*)$/gm)];
  const own = samples.filter((sample) => sample[2] === name);
  return Object.fromEntries(
    own.map(([, metric, , consumer, value]) => [`${metric} ${consumer ?? ""}`.trim(), Number(value)]),
  );
}

test("it gives fill, lag, losses, evictions and who is alive, and writes to no ring", async () => {
  const [{ where }, { name: table }, lossy] = [await troubledBus(), await tableAt(), scratchRing()];
  const writer = await openWriter(Lossy, { name: lossy.name });
  const { reader } = await openReader(Lossy, { name: lossy.name });
  publishRange(writer, 0, 1000);
  readAll(reader);
  for (const end of [writer, reader]) end.close();
  const before = readFileSync(lossy.path);
  const notices = [];
  const addresses = [where, where, { name: table }, { name: lossy.name }, { name: `${lossy.name}-none` }];
  const text = await metrics(addresses, { onNotice: ({ message }) => notices.push(message) });

  expect(valuesIn(text, where.name)).toEqual({
    ...{ up: 1, problems: 1, ring_info: 1, ring_capacity: 8, ring_fill_ratio: 3 / 8, ring_lag: 3 },
    ...{ ring_published_total: 23, ring_publish_rate: 0, ring_shutdown: 0, producer_alive: 1 },
    ...{ "consumer_alive book": 1, "consumer_lag book": 3, "consumer_read_rate book": 0, "consumer_evicted book": 0 },
    ...{ "consumer_losses_total book": 1, "consumer_lost_total book": 20, "consumer_evictions_total book": 1 },
    ...{ "consumer_alive risk": 0, "consumer_lag risk": 23, "consumer_read_rate risk": 0, "consumer_evicted risk": 1 },
    ...{ "consumer_losses_total risk": 0, "consumer_lost_total risk": 0, "consumer_evictions_total risk": 1 },
  });
  expect(text.match(/^layoutgen_up/gm)).toHaveLength(4);
  expect(valuesIn(text, lossy.name)).toMatchObject({ producer_alive: 0, consumer_lost_total: 1000 });
  expect(valuesIn(text, table)).toMatchObject({ table_records: 4, table_fill_ratio: 0.25, table_writer_alive: 1 });
  expect([valuesIn(text, `${lossy.name}-none`), notices]).toEqual([
    { up: 0 },
    [expect.stringMatching(/does not exist/)],
  ]);
  expect(readFileSync(lossy.path).equals(before)).toBe(true);
});

test("it serves on loopback, and follows a ring that appears and is replaced", async () => {
  const where = { name: scratchRing().name };
  const stopping = new AbortController();
  let url;
  const serving = serveMetrics([where], { listen: 0, signal: stopping.signal, onListening: (at) => (url = at) });
  onTestFinished(() => (stopping.abort(), serving));
  await until(() => url);
  expect(url).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/metrics$/);
  const scrape = async () => valuesIn(await (await fetch(url)).text(), where.name);
  expect(await scrape()).toEqual({ up: 0 });

  const { Bus: Newer } = await generate(SCHEMA.replace("n: u32", "n: u32, m: { repr: u32, default: 1 }"));
  const writer = await openWriter(Newer, where);
  publishRange(writer, 0, 4);
  expect(await scrape()).toMatchObject({ up: 1, ring_published_total: 4, ring_publish_rate: 0 });
  publishRange(writer, 4, 6);
  expect((await scrape()).ring_publish_rate).toBeGreaterThan(0);
  writer.close();
  publishRange(await openWriter(Bus, { ...where, replace: true }), 6, 7);
  expect(await scrape()).toMatchObject({ up: 1, ring_published_total: 7, "consumer_lag book": 7 });

  expect([(await fetch(new URL("/", url))).status, (await fetch(url, { method: "POST" })).status]).toEqual([404, 405]);
  await expect(serveMetrics([where], { listen: new URL(url).host })).rejects.toThrow(/cannot listen.*in use/);
});

test("a call that can never give anything is refused", async () => {
  const { path, refused } = workspace({ "s.yaml": SCHEMA });
  await expect(metrics([])).rejects.toEqual(layoutError("INVALID_ARGUMENT", "give a schema"));
  await expect(metrics([{ schema: path("s.yaml"), topic: "Socket" }])).rejects.toThrow(/has no ring/);
  for (const listen of ["loopback", "127.0.0.1:", "65536"]) {
    await expect(serveMetrics([{ name: "/a" }], { listen })).rejects.toEqual(layoutError("INVALID_ARGUMENT", "a port"));
  }
  expect(await refused(1, ["metrics", "--path", "none"])).toMatch(/does not exist/);
});

test("promtool accepts it, Prometheus scrapes it, and a name stays text", async (context) => {
  requireTools(context, "prometheus", "promtool");
  const files = workspace();
  const odd = files.path(`a"} 1\nlayoutgen_up{name="b\\né${hostileText}`);
  const [{ where }, { name: table }] = [await troubledBus(), await tableAt(), await troubledBus({ path: odd })];
  const call = ["metrics", "--name", where.name, "--name", table, "--path", odd];
  const exporter = files.start([...call, "--listen", "0"]);
  const text = await files.run(call);
  expectNoControls(text);
  execFileSync("promtool", ["check", "metrics"], { input: text });

  await exporter.printed("/metrics");
  const [target] = /127\.0\.0\.1:\d+/.exec(exporter.output.stderr);
  const scraping = { job_name: "rings", scrape_interval: "500ms", static_configs: [{ targets: [target] }] };
  files.write("prometheus.yml", JSON.stringify({ scrape_configs: [scraping] }));
  const host = `127.0.0.1:${await freePort()}`;
  const flags = ["--config.file=prometheus.yml", "--storage.tsdb.path=data", `--web.listen-address=${host}`];
  start("prometheus", flags, { cwd: files.folder });
  const query = async (expression) => {
    const answer = await fetch(`http://${host}/api/v1/query?query=${encodeURIComponent(expression)}`).catch(
      () => undefined,
    );
    return answer?.ok ? (await answer.json()).data.result : [];
  };
  await expect.poll(() => query("layoutgen_up == 1"), { timeout: 120_000, interval: 200 }).toHaveLength(3);
  const lost = await query("layoutgen_consumer_lost_total > 0");
  const shown = odd.replace(hostileText, "\\u001b[2J\\u0007\\u007f\\u009b\\u202e");
  expect(lost.map(({ metric, value }) => [metric.name, metric.consumer, value[1]]).sort()).toEqual(
    [where.name, shown].map((name) => [name, "book", "20"]),
  );
  exporter.child.kill("SIGTERM");
  await exporter.succeeded();
});

test("inspect --check fails for a full ring, an absent consumer or a dead writer", async () => {
  const where = { name: scratchRing().name };
  const problems = async () => (await inspect(where)).problems;
  const { run, refused } = workspace();
  const script = `const writer = await (await import("${topics.$url}")).Bus.openWriter({ name: "${where.name}" });
    console.log("open"); setInterval(() => writer, 1000);`;
  const producer = startScript(script);
  await producer.printed("open");
  const { reader: book } = await openReader(Bus, { ...where, consumer: "book" });
  expect(await problems()).toEqual(["the consumer risk is absent"]);
  const { reader: risk } = await openReader(Bus, { ...where, consumer: "risk" });
  await run(["inspect", "--check", "--name", where.name]);

  producer.child.kill("SIGKILL");
  await producer.exited;
  expect(await refused(1, ["inspect", "--check", "--name", where.name])).toBe("error: the writer has died or hangs\n");
  const writer = await openWriter(Bus, where);
  publishRange(writer, 0, 8);
  expect(await problems()).toEqual(["the ring is full"]);

  writer.shutdown();
  readAll(book);
  risk.poll(() => undefined, 1);
  for (const end of [writer, book, risk]) end.close();
  expect(await problems()).toEqual(["the consumer risk is absent"]);
});

test("a ring of frames is full before its last byte, and a table needs its writer", async () => {
  const [{ name }, { name: tableName, table }] = [scratchRing(), await tableAt()];
  const writer = await openWriter(Blobs, { name });
  await openReader(Blobs, { name });
  while (writer.tryPublish(new Uint8Array(16)));
  const reports = () => Promise.all([name, tableName].map(async (each) => (await inspect({ name: each })).problems));
  expect(await reports()).toEqual([["the ring is full"], []]);
  table.close();
  expect((await reports())[1]).toEqual(["the writer is absent"]);
});
