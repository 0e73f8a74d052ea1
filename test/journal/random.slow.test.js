// Whatever befalls a feed, its journal and its reader of history have each record once, or have reported a loss in its place.
import { readFileSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import fc from "fast-check";
import { expect, test } from "vitest";
import { range, until } from "../rings/support/ends.js";
import { rolled } from "../support/dice.js";
import { SCALE, SEED } from "../support/scale.js";
import { desk, newer } from "./support.js";

const LOSS = "loss";

/** Each number is the next, or a later one after a loss. */
function expectAccounted(events, end) {
  let [next, hasLost] = [0, false];
  for (const event of [...events, end]) {
    if (event === LOSS) hasLost = true;
    else {
      expect(hasLost ? event >= next : event === next, `${event} in ${events}`).toBe(true);
      [next, hasLost] = [event + 1, false];
    }
  }
}

async function live(name, dice, isRough) {
  const feed = await desk(name);
  const { topic, where, journal } = feed;
  const isBus = name !== "Lossy";
  const seen = [];
  const onLoss = () => void seen.push(LOSS);
  const openBook = (from) =>
    topic.openReader({ ...where, consumer: isBus ? "book" : undefined, history: journal, from, onLoss });
  const read = (limit) => book.poll(({ n }) => void seen.push(n), limit);
  let recorder = await feed.startRecorder({ roll: "3kB" });
  let book = await openBook();
  // Of a ring that comes and goes while nobody looks, nothing can tell.
  async function makeAnew() {
    const reader = await topic.openReader({ recording: journal, onLoss() {} });
    reader.poll(() => undefined);
    reader.close();
    if (reader.position / 10n ** 20n === readFileSync(feed.ringFile).readBigUInt64LE(64)) await feed.makeAnew();
  }
  const steps = {
    publish() {
      for (let left = dice.between(1, 40); left > 0 && feed.tryPublish(); left--);
    },
    read: () => read(dice.between(1, 60)),
    pause: () => setTimeout(2),
    replace: () => feed.replace(dice.pick([topic, newer[name]])),
    evictBook: () => isBus && topic.evict("book", where),
    async restartBook() {
      const { position } = book;
      book.close();
      book = await openBook(position);
    },
    async toggleRecorder() {
      recorder = await (recorder ? recorder.stop().then(() => undefined) : feed.startRecorder({ roll: "3kB" }));
    },
    ...(isRough && { evictRecorder: () => isBus && topic.evict("recorder", where), makeAnew }),
  };
  for (let step = 0; step < 60; step++) await steps[dice.pick(["publish", "publish", "read", ...Object.keys(steps)])]();

  recorder ??= await feed.startRecorder();
  // One that was lapped goes on with what is written next.
  const hasAll = async () => (await feed.read()).numbers.at(-1) === feed.next - 1 && seen.at(-1) === feed.next - 1;
  await until(async () => (feed.tryPublish(), await setTimeout(5), read(), hasAll()));
  book.close();
  await recorder.stop();
  const recorded = [];
  const reader = await topic.openReader({ recording: journal, onLoss: () => void recorded.push(LOSS) });
  await reader.subscribe(({ n }) => void recorded.push(n));
  reader.close();
  for (const events of [seen, recorded]) {
    if (isRough) expectAccounted(events, feed.next);
    else expect(events).toEqual(range(0, feed.next));
  }
}

test.for([
  ["Ticks", "nothing is lost", false],
  ["Notes", "nothing is lost", false],
  ["Shared", "nothing is lost", false],
  ["Ticks", "each loss is reported", true],
  ["Notes", "each loss is reported", true],
  ["Lossy", "each loss is reported", true],
])("in a random life of %s, %s", async ([name, , isRough]) => {
  const property = fc.asyncProperty(
    rolled((dice) => dice),
    (dice) => live(name, dice, isRough),
  );
  await fc.assert(property, { seed: SEED, numRuns: 2 * SCALE });
});
