// What was seen of a ring that no layout describes, in the source's own names.
import type { Member } from "../native/flatten.js";
import { reaches } from "../ring/members.js";
import type { Call, Observation } from "./observation.js";
import { holds, storedBy, valuesStored } from "./trace.js";

const MOST_STORES = 12;

function describeStores({ leaves, words, size }: Observation, { trace }: Call, payloadAt: number): string {
  const stores = trace.flatMap((access) =>
    storedBy(access).map((at) => {
      if (holds({ at: payloadAt, size }, at)) return "the record";
      const word = words.find((word) => holds(word, at));
      if (word) return `${word.name} = ${valuesStored([access], word).at(-1)}`;
      const leaf: Member | undefined = leaves.findLast((leaf) => reaches(leaf, at));
      return leaf && leaf.type.kind !== "array" ? leaf.name : `byte ${access.at}`;
    }),
  );
  const distinct = stores.filter((store, index) => store !== stores[index - 1]);
  return distinct.slice(0, MOST_STORES).join(", then ") + (distinct.length > MOST_STORES ? ", …" : "") || "nothing";
}

export function describeObservation(seen: Observation): string[] {
  const { size, firstAt, stride, lap, held, first, pop } = seen;
  return [
    "What was seen:",
    `  records of ${size} bytes lie ${stride} apart from byte ${firstAt} on, and ${lap} go in before the end`,
    held === undefined ? "  a full ring is overwritten" : `  the ring holds ${held}`,
    `  the second push stores ${describeStores(seen, first[1]!, first[1]!.at!)}`,
    ...(pop ? [`  the first pop stores ${describeStores(seen, pop, firstAt)}`] : []),
  ];
}
