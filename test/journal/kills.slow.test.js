// A feed, its recorder and a book builder are killed at random. With FUZZ_SCALE=50 that is 500 times in all.
import { mkdirSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import fc from "fast-check";
import { expect, test } from "vitest";
import { readIndexed } from "../recording/support.js";
import { range, until } from "../rings/support/ends.js";
import { rolled } from "../support/dice.js";
import { generate } from "../support/generate.js";
import { start, startCli } from "../support/processes.js";
import { SCALE, SEED } from "../support/scale.js";
import { projectPath, scratchFolder, scratchRing } from "../support/scratch.js";
import { apply, emptyBook, isLast, recordAt } from "./programs/market.js";
import { journalFiles } from "./support.js";

const ROUNDS = Math.max(2, Math.ceil(SCALE / 2));
const KILLS = Math.ceil((10 * SCALE) / ROUNDS);

const schemaWith = (more) => `
records:
  Tick: { packing: c, fields: { n: u32, qty: u32${more} } }
  Note: { fields: { n: u32, qty: u32, text: { repr: string, len_prefix: u8 }${more} } }
topics:
  Ticks: { payload: Tick, shm_ring: { on_overflow: block, slot_count: 4096, consumers: [recorder, book] } }
  Notes: { payload: Note, shm_ring: { on_overflow: block, buffer_size: 65536, consumers: [recorder, book] } }`;
const versions = await Promise.all(
  ["", ", venue: { repr: u32, default: 1 }"].map((more) => generate(schemaWith(more))),
);
const [older] = versions;

test.for(range(0, ROUNDS))(`round %i of ${KILLS} kills leaves each record once, and the same book`, async (round) => {
  const [dice] = fc.sample(
    rolled((each) => each),
    { seed: SEED + round, numRuns: 1 },
  );
  const topic = round % 2 ? "Notes" : "Ticks";
  const [{ name }, folder] = [scratchRing(), scratchFolder()];
  const journal = `${folder}/journal/`;
  mkdirSync(journal);
  let feeds = 0;
  const program = (file, { $url }, ...more) =>
    start(process.execPath, [projectPath(`test/journal/programs/${file}`), $url, topic, name, folder, ...more]);
  const starters = {
    feed: (...more) => program("feed.js", versions[feeds++ % 2], ...more),
    recorder: () => startCli(["record", "--name", name, "--consumer", "recorder", "-o", journal, "--roll", "40kB"]),
    book: () => program("book.js", dice.pick(versions), dice.pick(["snapshot", "earliest"])),
  };
  const running = Object.fromEntries(Object.entries(starters).map(([role, begin]) => [role, begin()]));
  async function restart(role, ...more) {
    running[role].child.kill("SIGKILL");
    const { signal, stderr } = await running[role].exited;
    expect([signal, /warning|error/i.test(stderr)], `${role}: ${stderr}`).toEqual(["SIGKILL", false]);
    running[role] = starters[role](...more);
  }
  const allReady = () => Promise.all(Object.values(running).map((each) => each.printed(/ready|recording|error/i)));

  for (let kill = 1; kill < KILLS; kill++) {
    // Otherwise it may fall into a start, or a repair.
    const isAtWork = kill === 1 || !dice.oneIn(4);
    if (isAtWork) await allReady();
    await setTimeout(dice.between(0, isAtWork ? 60 : 600));
    await restart(kill <= 3 ? Object.keys(starters)[kill - 1] : dice.pick(Object.keys(starters)));
  }
  await restart("feed", "last");
  await running.feed.succeeded();
  const book = JSON.parse((await running.book.succeeded()).split("\n").at(-2));
  await until(async () => (await older[topic].inspect({ name })).consumers[0].lag === 0);
  await allReady();
  running.recorder.child.kill("SIGTERM");
  await running.recorder.succeeded();

  const undisturbed = emptyBook();
  const reader = await older[topic].openReader({ recording: journal });
  let [next, lasts, wrong] = [0, 0, 0];
  await reader.subscribe((record) => {
    const expected = recordAt(next++);
    if (record.n !== expected.n || (record.text ?? expected.text) !== expected.text) wrong++;
    if (isLast(record)) lasts++;
    else apply(undisturbed, expected);
  });
  reader.close();
  expect({ book, lasts, wrong }).toEqual({ book: undisturbed, lasts: 1, wrong: 0 });
  const files = journalFiles(journal);
  for (const file of files) await readIndexed(file);
  const { generation, consumer } = await older[topic].inspect({ name });
  expect([generation > 0, files.length > 2, consumer.losses]).toEqual([true, true, 0]);
  if (SCALE > 1) console.log(`${topic}: ${next} records in ${files.length} files, through ${generation} replacements`);
});
