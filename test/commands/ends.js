// Node's side of each role of test/peers/commands.c. As a script: ends.js MODULE END NAME PATH COUNT EVENTFD
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";

export function setCommand(box, number) {
  const { joints } = box;
  for (let joint = 0; joint < 32; joint++) joints.set(joint, number + joint);
  box.ready = number;
}

/** Each takes a topic or a region, its options and a count. */
export const ENDS = {
  async write(queue, options, count) {
    const writer = await queue.openWriter(options);
    for (let number = 1; number <= count; number++) {
      if (number % 50 === 0) await sleep(3);
      writer.publish({ number });
    }
    writer.close();
  },

  async sendInBatches(queue, options, count) {
    const writer = await queue.openWriter(options);
    for (let number = 1; number <= count; number += 4) {
      writer.batch(() => [0, 1, 2].forEach((step) => writer.publish({ number: number + step })));
      await writer.send({ number: number + 3 });
    }
    writer.close();
  },

  async poll(queue, options, count) {
    const reader = await queue.openReader(options);
    let last = 0;
    while (last < count && reader.wait()) reader.poll(({ number }) => assert.equal(number, ++last));
    reader.close();
  },

  async iterate(queue, options, count) {
    const reader = await queue.openReader(options);
    let last = 0;
    for await (const { number } of reader) {
      assert.equal(number, ++last);
      if (last % 50 === 0) await sleep(3);
      if (last === count) break;
    }
    reader.close();
  },

  async update(region, options, count) {
    const box = await region.open({ ...options, write: true });
    const done = box.atomic("done");
    for (let number = 1; number <= count; number++) {
      if (number % 50 === 0) await sleep(3);
      box.update((editor) => setCommand(editor, number));
      assert(number % 2 ? done.wait(number - 1) : await done.waitAsync(number - 1));
    }
    box.close();
  },

  async changes(region, options, count) {
    const [box, answers] = [await region.open(options), await region.open({ ...options, write: true })];
    const done = answers.atomic("done");
    for await (const { value } of box.changes()) {
      if (value.ready === done.load()) continue;
      assert.deepEqual(
        value.joints,
        value.joints.map((_, joint) => value.ready + joint),
      );
      done.store(value.ready);
      done.notify();
      if (value.ready === count) break;
    }
    box.close();
    answers.close();
  },
};

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const [module, end, name, path, count, eventfd] = process.argv.slice(2);
  await ENDS[end]((await import(module))[name], { path, eventfd: Number(eventfd) }, Number(count));
}
