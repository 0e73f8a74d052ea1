import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { LayoutError } from "../../dist/runtime/records/index.js";
import { byName } from "../rings/support/kinds.js";
import { SCALE, SEED } from "../support/scale.js";

const RECORDS = 16;
const MOST_POLLS = 4 * 32 * RECORDS;

const word = fc.oneof(
  fc.integer({ min: -8, max: 600 }),
  fc.constantFrom(0, -1, 0x7fffffff, -0x80000000, 0x7ffffff8, 0xffff),
  fc.integer(),
);
const scenario = fc.record({
  read: fc.nat(40),
  unread: fc.nat(12),
  changes: fc.array(fc.tuple(fc.nat(), word), { minLength: 1, maxLength: 4 }),
  isOpenAlready: fc.boolean(),
  observe: fc.boolean(),
});

/** Gives the code of a LayoutError, and lets any other error fail the test. */
async function outcome(action) {
  try {
    await action();
    return "ok";
  } catch (error) {
    if (!(error instanceof LayoutError)) throw error;
    return error.code;
  }
}

/** Most of a ring is padding or free space, so damage goes to words that are in use and to their neighbours. */
function damage(buffer, changes, { layout }) {
  const words = new Int32Array(buffer);
  const isStoredSchema = (index) => !layout && index >= 1024 + 2 && index < 2048;
  const targets = [...words.keys()].filter((index) => !isStoredSchema(index) && (words[index] || words[index - 1]));
  for (const [choice, value] of changes) words[targets[choice % targets.length]] = value;
}

/** What longer runs have found. Each once broke one kind of ring. */
const examples = [
  { read: 0, unread: 2, changes: [[907700067, 41703699]] },
  {
    read: 1,
    unread: 10,
    changes: [
      [188874322, 2147483647],
      [411336933, -1902491254],
      [1818540717, -1],
    ],
  },
  {
    read: 3,
    unread: 2,
    changes: [
      [258820996, -804917878],
      [211203102, 2147483640],
    ],
  },
].map((found) => [{ ...found, isOpenAlready: true, observe: true }]);

export function fuzzRings(kinds) {
  describe.for(byName(kinds))("%s", ([, kind]) => {
    const { topic, payload, sized } = kind;

    test(
      "a damaged ring gives records, losses or LayoutErrors, and every read ends",
      { timeout: 60_000 * SCALE },
      async () => {
        const outcomes = new Set();
        const property = fc.asyncProperty(scenario, async ({ read, unread, changes, isOpenAlready, observe }) => {
          const buffer = new SharedArrayBuffer(topic.byteLength(sized(RECORDS)));
          const where = { buffer, ...sized(RECORDS) };
          const openWriter = () => topic.openWriter({ ...where, blockTimeout: 0 });
          const ends = [await openWriter(), await topic.openReader(where)];
          for (let n = 0; n < read + unread; n++) {
            payload.write(ends[0], n);
            if (n < read) ends[1].poll(() => {});
          }
          if (!observe) ends[1].close();
          const onLoss = ({ reason, lost }) => {
            expect(lost).toBeGreaterThanOrEqual(0);
            outcomes.add(reason);
          };
          const open = async () =>
            (ends[2] = await topic.openReader({ ...where, from: "earliest", observe, bestEffort: true, onLoss }));
          if (isOpenAlready) await open();
          damage(buffer, changes, kind);

          const readEverything = async () => {
            const reader = ends[2] ?? (await open());
            const use = (view) => {
              if (kind.payloadName === "bytes") expect(view.length).toBeLessThanOrEqual(32 * RECORDS);
              payload.read(view);
            };
            for (let polls = 0; reader.wait(0); polls++) {
              expect(polls).toBeLessThan(MOST_POLLS);
              reader.poll(use);
            }
            expect(reader.stats().records).toBeLessThanOrEqual(32 * RECORDS);
          };
          const writeLap = (writer) => {
            for (let n = 0; n < 2 * RECORDS; n++) payload.write(writer, n);
          };
          outcomes.add(await outcome(readEverything));
          outcomes.add(await outcome(() => topic.inspect(where)));
          await outcome(() => writeLap(ends[0]));
          ends[0].close();
          await outcome(async () => writeLap((ends[3] = await openWriter())));
          for (const end of ends) end?.close();
        });
        await fc.assert(property, { seed: SEED, numRuns: 60 * SCALE, examples, endOnFailure: true });
        expect(outcomes).toContain("ok");
        expect(outcomes.size).toBeGreaterThan(1);
      },
    );
  });
}
