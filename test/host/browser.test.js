// The quick guard against a `node:` import or a global of Node's. The package tests run a real browser.
import { mkdirSync, symlinkSync } from "node:fs";
import { runInNewContext } from "node:vm";
import { build } from "esbuild";
import { expect, test } from "vitest";
import { workspace } from "../support/cli.js";
import { projectPath } from "../support/scratch.js";

const WEB = { TextDecoder, TextEncoder, AbortController, MessageChannel, performance, queueMicrotask };
// A browser's timers are numbers.
const TIMERS = {
  setTimeout: (...args) => Number(setTimeout(...args)),
  setInterval: (...args) => Number(setInterval(...args)),
  clearTimeout,
  clearInterval,
};

const SCHEMA = `
records: { Tick: { fields: { id: u32 } } }
topics:
  Ring: { payload: Tick, shm_ring: { name: /ring, on_overflow: block } }
  Custom: { payload: Tick, adapter: { subject: ticks } }
  Local: { payload: Tick, unix: { path: ticks.sock } }
  Remote: { payload: Tick, nats: { subject: ticks } }
regions:
  Top: { record: Tick, name: /top, count: 4, seqlock: true }`;

const PAGE = `
import { mapFile, pinThread } from "layoutgen/topics";
import { Custom, Local, Remote, Ring, Top } from "./generated/feed.js";

async function carry(topic, options) {
  const writer = await topic.openWriter(options);
  const reader = await topic.openReader(options);
  await writer.send({ id: 7 });
  for await (const { id } of reader) return writer.close(), reader.close(), id;
}

async function main() {
  let deliver;
  const adapter = { send: (_, bytes) => deliver(bytes.slice().buffer), subscribe: (_, to) => void (deliver = to) };
  const top = await Top.open({ buffer: new SharedArrayBuffer(Top.byteLength()), write: true });
  top.update((tick) => void (tick.id = 8), 3);
  const { id } = top.snapshot(3);
  top.close();
  const recorded = [() => Custom.openReader({ recording: "a" }), () => Ring.openReader({ history: "a" })];
  const needNode = [...recorded, Ring.openWriter, Local.openWriter, Remote.openReader, Top.open, () => mapFile("a"), () => pinThread(0)];
  return {
    ids: [await carry(Ring, { buffer: new SharedArrayBuffer(Ring.byteLength()), onPeerLost() {} }), await carry(Custom, { adapter }), id],
    codes: await Promise.all(needNode.map((call) => Promise.resolve().then(call).catch((error) => error.code ?? error))),
  };
}

report(main());`;

test("without Node, buffers and adapters work, and everything else says that it needs Node", async () => {
  const { path, run } = workspace({ "feed.yaml": SCHEMA, "page.js": PAGE });
  mkdirSync(path("node_modules"));
  symlinkSync(projectPath(), path("node_modules/layoutgen"));
  await run(["feed.yaml"]);
  const { outputFiles } = await build({
    entryPoints: [path("page.js")],
    bundle: true,
    platform: "browser",
    write: false,
  });
  expect(outputFiles[0].text).not.toMatch(/mcap|Playhead/i);
  const outcome = await new Promise((report) => runInNewContext(outputFiles[0].text, { ...WEB, ...TIMERS, report }));
  expect(outcome).toEqual({ ids: [7, 7, 8], codes: Array(8).fill("UNSUPPORTED") });
});
