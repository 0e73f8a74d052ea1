// Imports a random queue from its code alone, and then has the generated topic exchange records with it as a process.
import { setImmediate } from "node:timers/promises";
import { expect, test } from "vitest";
import { importSchema } from "../../../dist/generator/import/import-schema.js";
import { openReader, openWriter } from "../../rings/support/ends.js";
import { generate } from "../../support/generate.js";
import { start } from "../../support/processes.js";
import { projectPath } from "../../support/scratch.js";
import { randomQueue } from "./random-queue.js";
import { project } from "./samples.js";

const COUNT = 2500;

/** Runs `step` until it gives true, while the peer is running or has succeeded. */
async function beside(peer, step) {
  let failure;
  peer.succeeded().catch((error) => (failure = error));
  for (const deadline = Date.now() + 60_000; !step(); await setImmediate()) {
    if (failure) throw failure;
    expect(Date.now()).toBeLessThan(deadline);
  }
  await peer.succeeded();
}

async function readFrom(run, topic, path, from, overwrites) {
  const { reader, losses } = await openReader(topic, { path });
  let [next, isDone, accounted] = [from, false, 0];
  const peer = run("push", from, from + COUNT);
  void peer.exited.then(() => (isDone = true));
  const receive = ({ id, triple = 3 * id }) => {
    const isAfterLoss = overwrites && losses.length > accounted && id > next;
    if ((id !== next && !isAfterLoss) || Number(triple) !== 3 * id)
      expect.unreachable(`expected ${next}, found ${id} and ${triple}`);
    [next, accounted] = [id + 1, losses.length];
  };
  await beside(peer, () => [isDone, reader.poll(receive) === 0].every(Boolean));
  while (reader.poll(receive) > 0);
  // These few cannot lap a reader, so they must arrive.
  await run("push", from + COUNT, from + COUNT + 2).succeeded();
  while (reader.poll(receive) > 0);
  expect(next).toBe(from + COUNT + 2);
  if (!overwrites) expect(losses).toEqual([]);
  reader.close();
  return next;
}

async function writeTo(run, { Ring, record }, path, from) {
  const writer = await openWriter(Ring, { path });
  const blank = record.decode(new Uint8Array(record.size));
  const valueOf = (id) => ({ ...blank, id, ...("triple" in blank && { triple: 3 * id }) });
  let next = from;
  await beside(run("pop", from, from + COUNT), () => {
    while (next < from + COUNT && writer.tryPublish(valueOf(next))) next++;
    return next === from + COUNT;
  });
  writer.close();
  return next;
}

async function tryQueue(queue) {
  const here = project({ "queue.h": queue.source });
  const importing = importSchema(here.path("queue.h"), queue.options);
  if (!queue.isDescribable) return expect(importing).rejects.toMatchObject({ code: "NO_LAYOUT" });
  const { yaml, warnings } = await importing.catch((error) => expect.unreachable(`${error.message}\n${error.details}`));
  expect(warnings).toEqual([]);
  expect(yaml).not.toContain("read_only");
  const module = await generate(yaml);
  await here.exec("cc", "-O2", "-I.", projectPath("test/import/support/queue-peer.c"), "-o", "peer");

  for (const capacity of [queue.capacity, queue.otherCapacity].filter(Boolean)) {
    const path = here.path(`ring-${capacity}`);
    const run = (...args) => start(here.path("peer"), [path, ...args]);
    await run("init", capacity).succeeded();
    let next = await readFrom(run, module.Ring, path, 0, queue.overwrites);
    if (queue.overwrites) continue;
    next = await writeTo(run, module, path, next);
    await readFrom(run, module.Ring, path, next, false);
  }
}

export function testQueues(first, count) {
  const queues = Array.from({ length: count }, (_, index) => ({ seed: first + index, ...randomQueue(first + index) }));
  test.for(queues.map((queue) => [queue.seed, queue.name, queue]))(
    "queue %i is found and exact, or is refused: %s",
    ([, , queue]) => tryQueue(queue),
  );
}
