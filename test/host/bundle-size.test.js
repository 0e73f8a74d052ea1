// What a page carries once it is bundled and minified. The package tests do the same with Vite.
import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { build } from "esbuild";
import { expect, test } from "vitest";
import { fixture, workspace } from "../support/cli.js";
import { projectPath } from "../support/scratch.js";

const LONE = 'records:\n  Lone: { packing: c, fields: { id: u64, price: f64, symbol: "string[8]" } }\n';
const PAGE = `import { Lone } from "./generated/schema.js";
  console.log(Lone.decode(Lone.encode({ id: 1n, price: 2, symbol: "é" })));`;

async function pageWith(schema) {
  const { path, run } = workspace({ "schema.yaml": schema, "page.js": PAGE });
  symlinkSync(fixture(""), path("schemas"));
  mkdirSync(path("node_modules"));
  symlinkSync(projectPath(), path("node_modules/layoutgen"));
  await run(["schema.yaml"]);
  const { outputFiles } = await build({
    entryPoints: [path("page.js")],
    bundle: true,
    minify: true,
    format: "esm",
    platform: "browser",
    write: false,
  });
  return outputFiles[0].text;
}

test("a page with one flat record carries under 31 kB", async () => {
  expect((await pageWith(LONE)).length).toBeLessThan(31_000);
});

const OTHERS = `
  Other: { packing: c, fields: { id: u32, side: { repr: u8, bits: { on: 0 } }, levels: "f64[4]" } }
topics:
  Ring: { payload: Other, shm_ring: { name: /ring, on_overflow: block, consumers: [one, two] } }
  Foreign: { payload: Lone, shm_ring: { layout: AgronaOneToOne, on_overflow: block, buffer_size: 4096 } }
  Custom: { payload: Lone, adapter: { subject: ticks } }
  Local: { payload: Lone, unix: { path: ticks.sock } }
  Remote: { payload: Lone, nats: { subject: ticks } }
  Media: { payload: Lone, aeron: { channel: "aeron:ipc", stream: 1 } }
regions:
  Top: { record: Lone, name: /top, count: 4, seqlock: true }
imports: ["layoutgen:agrona"]`;

const beside = (file) => readFileSync(projectPath(file), "utf8").replace(/^records:\n/m, LONE);

test.for([
  ["each kind of topic, and a region", LONE + OTHERS],
  ["each kind of field", beside("test/fixtures/every-field.yaml")],
  ["a feed's messages", beside("examples/itch/itch.yaml")],
])("a page with one record of a schema carries nothing of %s", async ([, schema]) => {
  const [alone, among] = await Promise.all([LONE, schema].map(pageWith));
  // The minifier may pick names of other lengths.
  expect(among.length).toBeLessThan(alone.length + 200);
  expect(among).not.toMatch(/RING_|Atomics/);
});
