import { getEventListeners } from "node:events";
import { readFileSync } from "node:fs";
import { describe, expect, onTestFinished, test } from "vitest";
import { startScript } from "../support/processes.js";
import { scratchRing } from "../support/scratch.js";
import { connect, isPending, openReader, publishRange, range, readAll, startWorker, until } from "./support/ends.js";
import { bareRing } from "./support/images.js";
import { generateLocal } from "./support/schemas.js";

const own = await generateLocal("own.yaml");
const bare = await generateLocal("bare.yaml");

const inFile = () => ({ name: scratchRing().name });
const RINGS = [
  ["our format in a file", own, "Blocking", inFile],
  [
    "our format in a SharedArrayBuffer",
    own,
    "Blocking",
    () => ({ buffer: new SharedArrayBuffer(own.Blocking.byteLength()) }),
  ],
  ["our overwriting format", own, "Dropping", inFile],
  ["a foreign layout in a file", bare, "SlotQueue", () => ({ ...inFile(), slotCount: 8 })],
  ["a foreign layout in a SharedArrayBuffer", bare, "SlotQueue", () => bareRing(32).where],
];

const FOLLOWERS = [
  ["subscribe", (reader, take, options) => reader.subscribe(take, options)],
  ["subscribeBatches", (reader, take, options) => reader.subscribeBatches((batch) => Array.from(batch, take), options)],
];
const ITERATION = [
  "iteration",
  async (reader, take) => {
    for await (const item of reader) take(item);
  },
];

describe.for(RINGS)("on %s", ([, module, name, place]) => {
  test.for(["backoff", "spin"])("wait with idle: %s times out, then returns when a worker publishes", async (idle) => {
    const where = place();
    (await module[name].openWriter(where)).close();
    const { reader } = await openReader(module[name], { ...where, idle });
    const started = performance.now();
    expect([reader.wait(0), reader.wait(20)]).toEqual([false, false]);
    expect(performance.now() - started).toBeGreaterThanOrEqual(19);

    const { exited } = startWorker(
      `import { ${name} } from "${module.$url}";
      (await ${name}.openWriter(workerData)).publish({ n: 6 });`,
      where,
    );
    expect([reader.wait(60_000), reader.wait(0)]).toEqual([true, true]);
    expect(readAll(reader)).toEqual([6]);
    await exited;
  });

  test.for([...FOLLOWERS, ITERATION])(
    "%s wakes for each record, and ends when the reader closes",
    async ([, follow]) => {
      const { reader, writer } = await connect(module[name], { where: place() });
      const seen = [];
      const following = follow(reader, ({ n }) => void seen.push(n));
      for (const n of range(0, 3)) {
        expect(await isPending(following)).toBe(true);
        writer.publish({ n });
        await until(() => seen.length > n);
      }
      reader.close();
      await following;
      expect(seen).toEqual([0, 1, 2]);
    },
  );
});

describe.for(FOLLOWERS)("%s", ([, follow]) => {
  test("ends when it is aborted, and leaves the reader usable and the signal clean", async () => {
    const { reader, writer } = await connect(own.Blocking);
    const controller = new AbortController();
    const following = follow(reader, () => expect.unreachable(), { signal: controller.signal });
    expect(await isPending(following)).toBe(true);
    controller.abort();
    await following;
    writer.publish({ n: 1 });
    await follow(reader, () => expect.unreachable(), { signal: controller.signal });
    expect(readAll(reader)).toEqual([1]);
    expect(getEventListeners(controller.signal, "abort")).toEqual([]);
  });

  test("loses nothing when its handler aborts it", async () => {
    const { reader, writer } = await connect(own.Blocking);
    publishRange(writer, 0, 5);
    const controller = new AbortController();
    const seen = [];
    await follow(reader, ({ n }) => void (seen.push(n) === 2 && controller.abort()), { signal: controller.signal });
    expect([...seen, ...readAll(reader)]).toEqual(range(0, 5));
  });

  test("rejects with its handler's error, and what that was given stays", async () => {
    const { reader, writer } = await connect(own.Blocking);
    publishRange(writer, 0, 4);
    await expect(follow(reader, ({ n }) => n === 1 && expect.unreachable("the second"))).rejects.toThrow("the second");
    expect(readAll(reader).slice(-3)).toEqual([1, 2, 3]);
  });
});

describe("iteration", () => {
  test("yields plain objects that outlive their slots", async () => {
    const { reader, writer } = await connect(own.LiveFailing);
    const sending = Promise.all(range(0, 30).map((n) => writer.send({ n }))).then(() => writer.shutdown());
    const kept = [];
    for await (const item of reader) kept.push(item);
    await sending;
    reader.close();
    expect(kept).toStrictEqual(range(0, 30).map((n) => ({ n })));
  });

  test("that is left early leaves its last record and the rest for the next consumer", async () => {
    const { reader, writer, where } = await connect(own.Blocking);
    publishRange(writer, 0, 6);
    for await (const { n } of reader) if (n === 1) break;
    reader.close();
    expect(readAll((await openReader(own.Blocking, where)).reader)).toEqual(range(1, 6));
  });
});

describe("the event loop keeps turning", () => {
  /** Calls `then` after 20 turns. The work under test never runs dry, so a test that starves the loop gives up. */
  function afterTurns(then) {
    const deadline = Date.now() + 30_000;
    let turns = 0;
    const timer = setInterval(() => ++turns === 20 && then(), 0);
    onTestFinished(() => clearInterval(timer));
    return () => Date.now() > deadline && expect.unreachable("timers never ran");
  }

  test.for([...FOLLOWERS, ITERATION])("during %s of a ring that is never empty", async ([, follow]) => {
    const { reader, writer } = await connect(own.Failing);
    const checkDeadline = afterTurns(() => reader.close());
    writer.publish({ n: 0 });
    await follow(reader, () => void (checkDeadline(), writer.publish({ n: 0 })));
    expect(writer.stats().records).toBeGreaterThan(20);
  });

  test("during sends that never have to wait", async () => {
    const { writer } = await connect(own.Dropping);
    let done = false;
    const checkDeadline = afterTurns(() => (done = true));
    for (; !done; checkDeadline()) await writer.send({ n: 0 });
    expect(writer.stats().records).toBeGreaterThan(20);
  });
});

test("a sleeping reader of our format raises the waiter word, and the writer takes it down", async () => {
  const { name, path } = scratchRing();
  const { reader, writer } = await connect(own.Blocking, { where: { name } });
  const waiter = () => readFileSync(path).readUInt32LE(512);
  const subscription = reader.subscribe(() => reader.close());
  await until(() => waiter() === 1);
  writer.publish({ n: 1 });
  await subscription;
  expect(waiter()).toBe(0);
});

describe("a process", () => {
  const opened = (name) => `
    import { Blocking } from "${own.$url}";
    const writer = await Blocking.openWriter({ name: "${name}" });
    const reader = await Blocking.openReader({ name: "${name}" });`;

  test("exits once its sleeping reader is closed", async () => {
    const script = `${opened(scratchRing().name)}
      setTimeout(() => reader.close(), 50);
      await reader.subscribe(() => {});
      console.log("ended");`;
    expect(await startScript(script).succeeded()).toBe("ended\n");
  });

  test("is not kept alive by ends that are open but idle", async () => {
    expect(await startScript(`${opened(scratchRing().name)} console.log("open");`).succeeded()).toBe("open\n");
  });

  test("is kept alive by a subscription", async () => {
    const { name } = scratchRing();
    const subscriber = startScript(`${opened(name)}
      writer.close();
      console.log("waiting");
      await reader.subscribe(({ n }) => { console.log(n); reader.close(); });`);
    await subscriber.printed("waiting");
    expect(await isPending(subscriber.exited)).toBe(true);
    const writer = await own.Blocking.openWriter({ name });
    writer.publish({ n: 42 });
    writer.close();
    expect(await subscriber.succeeded()).toBe("waiting\n42\n");
  });

  test("can pin its thread to a core, and is told of a core that does not exist", async () => {
    const allowed = /Cpus_allowed_list:\s*(\S+)/;
    const cpu = readFileSync("/proc/self/status", "utf8").match(allowed)[1].split(/\D/).at(-1);
    const script = `
      import { readFileSync } from "node:fs";
      import { pinThread } from "layoutgen/topics";
      pinThread(${cpu});
      console.log(readFileSync("/proc/thread-self/status", "utf8").match(${allowed})[1]);
      for (const cpu of [-1, 0.5, 1000, 1e6]) {
        try { pinThread(cpu); } catch (error) { console.log(error.name, error.message.includes(cpu)); }
      }`;
    expect(await startScript(script).succeeded()).toBe(`${cpu}\n${"LayoutError true\n".repeat(4)}`);
  });
});
