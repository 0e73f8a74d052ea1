// Sends that wait, and every other call that could overtake them or outlive a shutdown.
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { startScript } from "../support/processes.js";
import { SEED } from "../support/scale.js";
import { connect, layoutError, range, readAll, stall, startWorker } from "./support/ends.js";
import { generateLocal } from "./support/schemas.js";

const { Blocking, Failing, Item, $url } = await generateLocal("own.yaml");

const writes = {
  publish: (writer, n) => writer.publish({ n }),
  publishBytes: (writer, n) => writer.publishBytes(Item.encode({ n })),
  write: (writer, n) => writer.write((item) => void (item.n = n)),
  writeMany: (writer, n) => writer.writeMany(1, (item) => void (item.n = n)),
  batch: (writer, n) => writer.batch(() => writer.write((item) => void (item.n = n))),
  tryPublish: (writer, n) => writer.tryPublish({ n }),
  tryPublishBytes: (writer, n) => writer.tryPublishBytes(Item.encode({ n })),
  tryWrite: (writer, n) => writer.tryWrite((item) => void (item.n = n)),
};
const eachWrite = Object.entries(writes);
const sendAll = (writer, from, to) => range(from, to).map((n) => writer.send({ n }));

describe("with sends waiting", () => {
  test.for(eachWrite)("%s goes after them", async ([, write]) => {
    const { reader, writer } = await connect(Blocking);
    const sends = sendAll(writer, 0, 10);
    const seen = readAll(reader);
    expect(write(writer, 10)).not.toBe(false);
    await Promise.all(sends);
    expect([...seen, ...readAll(reader)]).toEqual(range(0, 11));
  });

  test.for(eachWrite)("%s is refused if there is room only for them", async ([name, write]) => {
    const { reader, writer } = await connect(Failing);
    const sends = sendAll(writer, 0, 10);
    reader.poll(() => {}, 1);
    if (name.startsWith("try")) expect(write(writer, 99)).toBe(false);
    else expect(() => write(writer, 99)).toThrow(layoutError("RING_FULL"));
    const seen = readAll(reader);
    await Promise.all(sends);
    expect([...seen, ...readAll(reader)]).toEqual(range(1, 10));
  });

  test.for(eachWrite)("%s is refused after shutdown()", async ([, write]) => {
    const { reader, writer } = await connect(Blocking);
    const sends = sendAll(writer, 0, 10);
    writer.shutdown();
    const seen = readAll(reader);
    expect(() => write(writer, 99)).toThrow(layoutError("CLOSED", "shut down"));
    await expect(writer.send({ n: 99 })).rejects.toEqual(layoutError("CLOSED", "shut down"));
    await reader.subscribe(({ n }) => void seen.push(n));
    await Promise.all(sends);
    expect(seen).toEqual(range(0, 10));
  });

  test("a write that blocks takes them along", async () => {
    const buffer = new SharedArrayBuffer(Blocking.byteLength());
    const writer = await Blocking.openWriter({ buffer });
    const { worker } = startWorker(
      `const reader = await (await import(workerData.$url)).Blocking.openReader({ buffer: workerData.buffer });
       const seen = [];
       await reader.subscribe(({ n }) => void seen.push(n));
       parentPort.postMessage(seen);`,
      { $url, buffer },
    );
    const seen = new Promise((resolve) => worker.once("message", resolve));
    const sends = sendAll(writer, 0, 100);
    writer.publish({ n: 100 });
    expect(writer.stats()).toMatchObject({ records: 101, waiting: 0 });
    writer.shutdown();
    writer.close();
    await Promise.all(sends);
    expect(await seen).toEqual(range(0, 101));
  });

  test("shutdown() finishes the reader only after them", async () => {
    const { reader, writer } = await connect(Blocking);
    const sends = sendAll(writer, 0, 20);
    writer.shutdown();
    const seen = readAll(reader);
    expect([writer.isShutdown(), reader.finished]).toEqual([true, false]);
    await reader.subscribe(({ n }) => void seen.push(n));
    await Promise.all(sends);
    expect(seen).toEqual(range(0, 20));
  });

  test("shutdown() and close() write what fits, reject the rest, and finish the ring", async () => {
    const { reader, writer } = await connect(Blocking);
    const sends = Promise.allSettled(sendAll(writer, 0, 12));
    reader.poll(() => {}, 2);
    writer.shutdown();
    writer.close();
    expect([readAll(reader), reader.finished]).toEqual([range(2, 10), true]);
    const reasons = (await sends).map(({ reason }) => reason);
    expect(reasons).toEqual([...Array(10), layoutError("CLOSED"), layoutError("CLOSED")]);
  });

  test("stats() shows them, and they are refused past maxWaitingBytes", async () => {
    const { reader, writer } = await connect(Blocking, { writer: { maxWaitingBytes: 3 * 1028 } });
    const sends = sendAll(writer, 0, 11);
    expect(writer.stats()).toMatchObject({ records: 8, waiting: 3, waitingBytes: 3 * 1028 });
    await expect(writer.send({ n: 99 })).rejects.toEqual(layoutError("RING_FULL", "3 sends", "maxWaitingBytes"));
    const seen = readAll(reader);
    await Promise.all(sends);
    expect([...seen, ...readAll(reader)]).toEqual(range(0, 11));
    expect(writer.stats()).toMatchObject({ waiting: 0, waitingBytes: 0 });
  });

  test.for([
    ["fails, and says how many", "", 1, /Blocking: the process exited while 2 sends were waiting/],
    ["succeeds once they are written", "reader.poll(() => {}); await Promise.all(sends);", 0, /^$/],
  ])("a process that exits %s", async ([, ending, code, stderr]) => {
    const { exited } = startScript(`
      const { Blocking } = await import("${$url}");
      const where = { buffer: new SharedArrayBuffer(Blocking.byteLength()) };
      const [writer, reader] = [await Blocking.openWriter(where), await Blocking.openReader(where)];
      const sends = Array.from({ length: 10 }, (_, n) => writer.send({ n }));
      ${ending}
      process.exit(0);`);
    expect(await exited).toMatchObject({ code, stderr: expect.stringMatching(stderr) });
  });
});

test("any mix of calls delivers what it accepted, in order", async () => {
  const calls = fc.constantFrom(...Object.keys(writes), "send", "send", "send", "send", "poll", "stats", "turn");
  const property = fc.asyncProperty(fc.array(calls, { minLength: 20, maxLength: 80 }), async (steps) => {
    const { reader, writer } = await connect(Failing, {
      where: { buffer: new SharedArrayBuffer(Failing.byteLength()) },
    });
    const [accepted, seen, sends] = [[], [], []];
    const keep = ({ n }) => void seen.push(n);
    for (const [n, step] of steps.entries()) {
      if (step === "poll") reader.poll(keep, 1 + (n % 5));
      else if (step === "stats") expect(writer.stats().records + writer.stats().waiting).toBe(accepted.length);
      else if (step === "turn") await Promise.resolve();
      else if (step === "send") sends.push(writer.send({ n: accepted[accepted.push(n) - 1] }));
      else {
        try {
          if (writes[step](writer, n) !== false) accepted.push(n);
        } catch (error) {
          expect(error.code).toBe("RING_FULL");
        }
      }
    }
    writer.shutdown();
    await reader.subscribe(keep);
    await Promise.all(sends);
    expect(seen).toEqual(accepted);
  });
  await fc.assert(property, { seed: SEED, numRuns: 60 });
});

describe("a full ring that its reader has shut down", () => {
  test.for(eachWrite)("refuses %s", async ([, write]) => {
    const { reader, writer } = await connect(Blocking, { writer: { blockTimeout: 5000 } });
    await Promise.all(sendAll(writer, 0, 8));
    reader.shutdown();
    expect(() => write(writer, 8)).toThrow(layoutError("CLOSED", "by its reader"));
  });

  test("rejects the sends that wait", async () => {
    const { reader, writer } = await connect(Blocking, { writer: { blockTimeout: 5000 } });
    const last = sendAll(writer, 0, 9).at(-1);
    reader.shutdown();
    await expect(last).rejects.toEqual(layoutError("CLOSED", "by its reader"));
  });
});

test("a writer whose ring was removed and made again is told by every call, even in a loop that never yields", async () => {
  const ends = [];
  for (const [, write] of [...eachWrite, ["send"]]) ends.push({ write, ...(await connect(Blocking)) });
  for (const { where, writer } of ends) {
    writer.publish({ n: 0 });
    Blocking.remove(where);
    writer.publish({ n: 1 });
    (await Blocking.openWriter(where)).close();
  }
  stall(1500);
  const replaced = layoutError("RING_RESET", "replaced");
  for (const { write, writer } of ends) {
    if (write) expect(() => write(writer, 2)).toThrow(replaced);
    await expect(writer.send({ n: 3 })).rejects.toEqual(replaced);
  }
});
