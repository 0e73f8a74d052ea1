import { once } from "node:events";
import { Worker } from "node:worker_threads";
import { expect, onTestFinished, vi } from "vitest";
import { scratchRing } from "../../support/scratch.js";

function closedAfterTest(end) {
  onTestFinished(() => end.close());
  return end;
}

export const openWriter = async (topic, options) => closedAfterTest(await topic.openWriter(options));

/** A reader, and the list that its losses are added to. */
export async function openReader(topic, options) {
  const losses = [];
  const onLoss = ({ reason, lost, unit }) => void losses.push({ reason, lost, unit });
  return { reader: closedAfterTest(await topic.openReader({ onLoss, ...options })), losses };
}

/** Both ends of a topic, on a new ring unless `where` says which. */
export async function connect(topic, { where = { name: scratchRing().name }, writer, reader } = {}) {
  return {
    where,
    writer: await openWriter(topic, { ...where, ...writer }),
    ...(await openReader(topic, { ...where, ...reader })),
  };
}

/** Polls until nothing is left, and gives what `keep` takes from each record. */
export function readAll(reader, keep = (record) => record.n) {
  const kept = [];
  while (reader.poll((record, header) => void kept.push(keep(record, header))) > 0);
  return kept;
}

export const range = (from, to) => Array.from({ length: to - from }, (_, index) => from + index);

/** Publishes `{ n }` for each n from `from`, up to but without `to`. */
export const publishRange = (writer, from, to) => range(from, to).forEach((n) => writer.publish({ n }));

export const hex = (bytes) => Buffer.from(bytes.toBytes?.() ?? bytes).toString("hex");

/** Matches a LayoutError with this code, whose message holds every one of the patterns. */
export const layoutError = (code, ...patterns) =>
  expect.objectContaining({
    name: "LayoutError",
    code,
    message: expect.stringMatching(
      new RegExp(`^${patterns.map((pattern) => `(?=.*(?:${pattern.source ?? pattern}))`).join("")}`, "is"),
    ),
  });

export const until = (condition) => vi.waitUntil(condition, { timeout: 60_000, interval: 2 });

/** Whether a promise is still unsettled once the event loop has had a few turns. */
export const isPending = (promise) =>
  Promise.race([promise.then(() => false), new Promise((resolve) => setTimeout(resolve, 20, true))]);

/** Blocks this thread, as a slow handler does. */
export const stall = (ms) => void Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);

/** Runs an ES module, given as text, in a worker that ends with the test. It has `workerData` and `parentPort`. */
export function startWorker(source, workerData) {
  const module = `import { parentPort, workerData } from "node:worker_threads";\n${source}`;
  const worker = new Worker(new URL(`data:text/javascript,${encodeURIComponent(module)}`), { workerData });
  onTestFinished(() => worker.terminate());
  return { worker, exited: once(worker, "exit") };
}
