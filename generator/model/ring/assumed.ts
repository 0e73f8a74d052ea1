// What `import` neither observed nor was told of a ring. Nothing is generated from a guess.
import { asMapping, asScalar, type Mapping } from "../../source/nodes.js";
import { caution, forbid, mapAll, refuse } from "../../source/refusal.js";
import { didYouMean } from "../../source/suggest.js";
import { alternatives, quote } from "../../source/wording.js";

/** Each entry of `assumed`, with its question and how to answer it. */
export const QUESTIONS = {
  wraps: ["Do the cursors go back to 0 at the end of the ring?", "Give each wraps: true, twice or false."],
  unit: ["Do the cursors count slots, bytes or blocks?", "Give each that unit."],
  data_at: [
    "Does the first record go at the very start of the array? Some queues keep guard slots there, or start at slot 1.",
    "If not, set data_at and the capacity, or first_slot under framing.",
  ],
  slot_count: ["How many slots are there?", "Set slot_count to that number, or to the header field that holds it."],
  buffer_size: [
    "How many bytes of data are there?",
    "Set buffer_size to that number, or to the header field that holds it.",
  ],
  slot_size: ["How far apart are the slots?", "Set slot_size."],
  framing: ["What lies around each record, and what happens at the end of the data?", "Set the keys under framing."],
  stamp: ["What does a slot's stamp hold when its record is whole, and before that?", "Set ready, and free or busy."],
  in_flight: [
    "How far past published may the producer write before it publishes?",
    "Set in_flight to its largest batch, or to record if it publishes each record before it starts the next.",
  ],
  store_order: [
    "Does the producer store what commits a record after the record, and claimed or busy before it?",
    "If it does not, no layout can read the ring safely.",
  ],
} as const;

export type Assumption = keyof typeof QUESTIONS;

const ASSUMPTIONS = Object.keys(QUESTIONS);

export function reportAssumptions(root: Mapping, isAssuming: boolean): void {
  mapAll(root.members("ring_layouts"), ({ key, value }) =>
    mapAll(asMapping(value).items("assumed"), (item) => {
      const entry = asScalar(item);
      if (!ASSUMPTIONS.includes(entry.word)) {
        refuse(
          entry,
          `${quote(entry.text)} cannot be assumed${didYouMean(entry, ASSUMPTIONS, `use ${alternatives(ASSUMPTIONS)}`)}`,
        );
      }
      const [question, answer] = QUESTIONS[entry.word as Assumption];
      const subject = `${entry.word} of ${key.text} is only assumed`;
      const fix = `Then remove ${entry.word} from assumed. Or import the ring with --push, which observes it`;
      if (isAssuming) caution(entry, `${subject}, so what is shown may be wrong. ${question}`);
      else forbid(entry, `${subject}. ${question} ${answer} ${fix}`);
    }),
  );
}
