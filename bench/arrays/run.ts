// Usage: run WAY PATH. Prints the time of one way to move 1 MiB of floats.
import { quantile } from "simple-statistics";
import { Blocks, CopiedBlocks, Samples, Skewed, Swapped } from "../../generated/bench/arrays.js";

const [way, path] = process.argv.slice(2) as [string, string];
const values = Float32Array.from({ length: Samples.size / 4 }, (_, index) => index);
const target = new Float32Array(values.length);
const last = values.length - 1;

/** `step` is timed, and gives the last number that it moved. */
interface Way {
  readonly before?: () => void;
  readonly step: () => number | undefined;
}

function onBytes(type: typeof Samples | typeof Skewed | typeof Swapped, action: "read" | "write"): Way {
  const editor = type.edit(type.encode({ flag: 0, values } as never));
  if (action === "read") return { step: () => (editor.values.copyTo(target), target[last]) };
  return { step: () => ((editor.values = values), editor.values.at(last)) };
}

async function onRing(topic: typeof Blocks, read: (block: Blocks["view"]) => number | undefined) {
  const writer = await topic.openWriter({ path });
  const reader = await topic.openReader({ path });
  let found: number | undefined;
  const take = (): number | undefined => (reader.poll((block) => void (found = read(block))), found);
  return { take, publish: () => writer.publish({ values }) };
}

async function reading(...ring: Parameters<typeof onRing>): Promise<Way> {
  const { publish, take } = await onRing(...ring);
  return { before: publish, step: take };
}

const borrowLast = (block: Blocks["view"]): number | undefined => block.values.borrow((lent) => lent[last]);
const view = Samples.view(Samples.encode({ values }));

const WAYS: Record<string, () => Way | Promise<Way>> = {
  set: () => ({ step: () => (target.set(values), target[last]) }),
  setInTurn() {
    const slots = [target, target.slice()];
    return { before: () => void slots.reverse(), step: () => (slots[0]!.set(values), slots[0]![last]) };
  },
  slice: () => ({ step: () => values.slice()[last] }),
  copyTo: () => onBytes(Samples, "read"),
  assign: () => onBytes(Samples, "write"),
  skewedCopyTo: () => onBytes(Skewed, "read"),
  skewedAssign: () => onBytes(Skewed, "write"),
  swappedCopyTo: () => onBytes(Swapped, "read"),
  swappedAssign: () => onBytes(Swapped, "write"),
  toTypedArray: () => ({ step: () => view.values.toTypedArray()[last] }),
  encode: () => ({ step: () => new Float32Array(Samples.encode({ values }).buffer)[last] }),
  async publish() {
    const { publish, take } = await onRing(Blocks, (block) => block.values.at(last));
    return { step: () => (publish(), take()) };
  },
  poll: () => reading(Blocks, (block) => (block.values.copyTo(target), target[last])),
  borrow: () => reading(Blocks, borrowLast),
  borrowCopied: () => reading(CopiedBlocks, borrowLast),
};

const { before, step } = await WAYS[way]!();
const times = Array.from({ length: 1000 }, () => {
  before?.();
  const start = performance.now();
  if (step() !== last) throw new Error(`${way} did not move the numbers`);
  return performance.now() - start;
});
// New memory takes five times as long whenever malloc has given its pages back, which is a matter of chance.
console.log(JSON.stringify({ time: 1000 * quantile(times, 0.1) }));
process.exit();
