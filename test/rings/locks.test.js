import { once } from "node:events";
import { Worker } from "node:worker_threads";
import { describe, expect, onTestFinished, test } from "vitest";
import { startScript } from "../support/processes.js";
import { scratchRing } from "../support/scratch.js";
import { connect, layoutError, openReader, openWriter, readAll, startWorker } from "./support/ends.js";
import { generateLocal } from "./support/schemas.js";

const { Failing, Dropping, $url } = await generateLocal("own.yaml");

describe.for([
  ["writer", "openWriter"],
  ["consumer", "openReader"],
])("a second %s", ([, open]) => {
  const busy = layoutError("RING_BUSY", "Failing");
  const holder = (name) => `
    import { Failing } from "${$url}";
    globalThis.end = await Failing.${open}({ name: "${name}" });
    setInterval(() => {}, 1000);`;

  async function emptyRing() {
    const { name } = scratchRing();
    (await Failing.openWriter({ name })).close();
    return name;
  }

  test("is refused in a buffer, which has no locks, unless the first one's heartbeat has stopped", async () => {
    const buffer = new SharedArrayBuffer(Failing.byteLength());
    (await Failing.openWriter({ buffer })).close();
    const { worker } = startWorker(
      `globalThis.end = await (await import("${$url}")).Failing.${open}({ buffer: workerData });
       setInterval(() => parentPort.postMessage("open"), 10);`,
      buffer,
    );
    await once(worker, "message");
    await worker.terminate();
    const heir = await Failing[open]({ buffer });
    onTestFinished(() => heir.close());
    await expect(Failing[open]({ buffer })).rejects.toThrow(busy);
  });

  test("is refused in the same process until the first closes, and refusing it frees nothing", async () => {
    const name = await emptyRing();
    const first = await Failing[open]({ name });
    await expect(Failing[open]({ name })).rejects.toThrow(busy);
    await expect(Failing[open]({ path: `/dev/shm${name}` })).rejects.toThrow(busy);
    first.close();
    (await Failing[open]({ name })).close();
  });

  test("is refused until the first one's process dies", async () => {
    const name = await emptyRing();
    const first = startScript(`${holder(name)} console.log("open");`);
    await first.printed("open");
    await expect(Failing[open]({ name })).rejects.toThrow(busy);
    first.child.kill("SIGKILL");
    await first.exited;
    (await Failing[open]({ name })).close();
  });

  test.for([true, false])("is refused until the first one's worker ends, with trackUnmanagedFds: %s", async (track) => {
    const name = await emptyRing();
    const source = new URL(`data:text/javascript,${encodeURIComponent(`${holder(name)} console.log("open");`)}`);
    const worker = new Worker(source, { trackUnmanagedFds: track, stdout: true });
    onTestFinished(() => worker.terminate());
    await once(worker.stdout, "data");
    await expect(Failing[open]({ name })).rejects.toThrow(busy);
    await worker.terminate();
    (await Failing[open]({ name })).close();
  });
});

test("an overwriting ring has one writer and any number of readers, each of which gets every record", async () => {
  const { where, writer, reader } = await connect(Dropping);
  const readers = [reader, (await openReader(Dropping, where)).reader, (await openReader(Dropping, where)).reader];
  await expect(openWriter(Dropping, where)).rejects.toThrow(layoutError("RING_BUSY"));
  writer.publish({ n: 1 });
  expect(readers.map((each) => readAll(each))).toEqual([[1], [1], [1]]);
});
