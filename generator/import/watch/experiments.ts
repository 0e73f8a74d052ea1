// Pushes marked records through the owner's ring, until it has been seen empty, full, at its end and over several laps.
import { isPowerOfTwo } from "../../source/integers.js";
import { type NativeNumber, type NativeStruct } from "../native/native-type.js";
import type { Member } from "../native/flatten.js";
import { isInteger, leavesOf } from "../ring/members.js";
import { stepOf } from "./cursors.js";
import { type FirstCalls, watchFirst } from "./first-calls.js";
import { FILLER, noLayout, type Observation, type Push } from "./observation.js";
import { type Owner, PATIENCE } from "./owner.js";
import { changedBy, holds, lastStoreTo, touches, type Trace, type Word } from "./trace.js";
import { experiment, fill, noRoom, Walk } from "./walk.js";

const addressesIn = (...traces: Trace[]): number[] => [
  ...new Set(traces.flat().flatMap((access) => [access.at, ...changedBy(access)])),
];

function wordsAmong(leaves: readonly Member[], traces: readonly Trace[]): Word[] {
  const words = leaves
    .filter((leaf) => isInteger(leaf) && leaf.offset % leaf.type.size === 0)
    .map(({ name, offset, type }) => {
      const { size, bigEndian, signed } = type as NativeNumber;
      return { name, at: offset, size, bigEndian, signed };
    });
  const stored = words.filter((word) => word.size > 1 && traces.some((trace) => lastStoreTo(trace, word) >= 0));
  return [...words, ...stored.map((word) => ({ ...word, bigEndian: !word.bigEndian }))];
}

/** Without `--pop`, the consumer's cursor is the one that frees a full ring when it is given the producer's value. */
async function findRoomMaker(owner: Owner, walk: Walk, seen: FirstCalls & { readonly whenFull: Trace }, held: number) {
  const { first, initial, whenFull } = seen;
  const isStored = (word: Word): boolean => first.slice(0, 2).every(({ trace }) => lastStoreTo(trace, word) >= 0);
  const isAsked = (word: Word): boolean => !owner.canStep || touches(whenFull, word);
  // The producer's cursor is one that it needs in order to tell that the ring is full.
  for (const own of walk.words.filter(isStored).sort((a, b) => Number(isAsked(b)) - Number(isAsked(a)))) {
    for (const word of walk.words) {
      if (isStored(word) || !isAsked(word) || word.size !== own.size || initial.get(word) !== initial.get(own))
        continue;
      walk.makeRoom = async () => owner.write(word.at, owner.read(own.at, own.size));
      // The producer's own copy of that cursor makes room too, until the ring is full and it looks at the real one.
      const works = await experiment(async () => {
        await walk.restart();
        await walk.push(held);
        await walk.drain();
        const moved = owner.get(word);
        const refill = await fill(owner, held, held + 2);
        return refill !== undefined && refill.count > 0 && owner.get(word) === moved;
      });
      if (works) return { word, after: own };
    }
  }
  throw noLayout(
    "the ring fills up, and no cursor alone makes room again; give --pop, so that its consumer can be watched",
  );
}

/** Pushes ever more records, until the last is not where it would be in an endless ring. */
async function findLap(owner: Owner, walk: Walk, firstAt: number, stride: number): Promise<number> {
  const { marks } = owner;
  const isInLine = (n: number): boolean => marks.isAt(n, marks.size, owner.read(firstAt + n * stride, marks.size));
  await walk.restart();
  for (;;) {
    let [inLine, count] = [walk.pushed - 1, Math.min(walk.batch, Math.max(1, walk.pushed))];
    await walk.push(count);
    if (!isInLine(inLine + count)) {
      while (count > 1) {
        const half = count >> 1;
        [inLine, count] = isInLine(inLine + half) ? [inLine + half, count - half] : [inLine, half];
      }
      return inLine + 1;
    }
    await walk.drain();
  }
}

async function watchShorter(owner: Owner, walk: Walk, stride: number): Promise<Observation["shorter"]> {
  const { size } = owner.marks;
  const lengths = new Set([size - 1, size - 3, Math.ceil(size / 2), 2].filter((length) => length > 1 && length < size));
  const shorter = [];
  for (const length of owner.setting.takesLength && stride > size ? lengths : []) {
    const pair = await experiment(async () => {
      await walk.restart();
      return [await walk.watch(length), await walk.watch()];
    });
    const [short, next] = pair ?? [];
    if (short?.at === undefined || next?.at === undefined) return [];
    shorter.push({ ...short, stride: next.at - short.at });
  }
  return shorter;
}

/** A word that counts the pushes in bytes or blocks. */
const byteCounterOf = ({ words }: Walk, seen: FirstCalls): Word | undefined =>
  words.find((word) => (stepOf(seen, word) ?? 0) > 1 && isPowerOfTwo(seen.stride / stepOf(seen, word)!));

/** A zero that is stored over zeros does not show, so the second frame is written over something else. */
async function watchOverFiller(owner: Owner, walk: Walk, seen: FirstCalls): Promise<Push | undefined> {
  const { size } = owner.marks;
  if (!byteCounterOf(walk, seen)) return undefined;
  return experiment(async () => {
    await walk.restart();
    await walk.push(1);
    owner.write(seen.firstAt + size, Buffer.alloc(seen.stride - size, FILLER));
    return walk.watch();
  });
}

/** `shift` runs on an empty ring, two records before the end. */
async function watchCrossing(walk: Walk, lap: number, shift = (): void => {}): Promise<Push[]> {
  await walk.restart();
  await walk.advanceTo(lap - 2);
  shift();
  const pushes: Push[] = [];
  while (pushes.length < 6) {
    const push = await walk.watch();
    if (!push) throw noRoom(walk.pushed);
    pushes.push(push);
    await walk.drain();
  }
  return pushes;
}

/** Frames that happen to fill the data exactly show no pad, so cursors that count bytes are moved on by a few. */
async function watchShifted(owner: Owner, walk: Walk, lap: number, seen: FirstCalls): Promise<Push[][]> {
  const { initial, stride } = seen;
  const counter = byteCounterOf(walk, seen);
  if (!counter || lap < 3) return [];
  const block = stride / stepOf(seen, counter)!;
  const least = Math.max(block, Math.min(8, stride & -stride, stride / 2));
  const crossings = [];
  for (const bytes of [least, 2 * least].filter((bytes) => bytes < stride)) {
    const shift = (): void => {
      const value = owner.get(counter);
      const alike = walk.words.filter(
        (word) => word.bigEndian === counter.bigEndian && owner.get(word) === value && initial.get(word) !== value,
      );
      for (const word of alike) owner.set(word, value + BigInt(bytes / block));
    };
    crossings.push(await experiment(() => watchCrossing(walk, lap, shift)));
  }
  return crossings.filter((pushes) => pushes !== undefined);
}

/** `atOf` gives where a record's payload is, if records keep to their slots. */
async function sampleLaps(walk: Walk, lap: number, atOf: (n: number) => number): Promise<Observation["laps"]> {
  const laps = [];
  await walk.restart();
  while (walk.pushed < 3 * (lap + 2)) {
    await walk.push(Math.min(walk.batch, Math.ceil(lap / 4)));
    const pushed = walk.sample(walk.pushed - 1, atOf(walk.pushed - 1));
    await walk.drain();
    laps.push({ pushed, drained: walk.values() });
  }
  return laps;
}

export async function observe(owner: Owner, ring: NativeStruct): Promise<Observation> {
  const { marks, setting } = owner;
  const walk = new Walk(owner);
  const glimpse = await watchFirst(owner, walk, ring);
  const { firstAt, stride } = glimpse;

  await walk.restart();
  const most = Math.ceil(setting.size / stride) + 2;
  const held = (await fill(owner, 0, most))?.count;
  let whenFull: Trace = [];
  if (held !== undefined) {
    await walk.restart().then(() => walk.push(held));
    whenFull =
      (await experiment(() => owner.push(held, 1, { isWatched: true, patience: PATIENCE.brief })))?.trace ?? [];
  }

  // Only now is it known which elements of the struct's arrays matter.
  const traces = [...glimpse.first.map(({ trace }) => trace), glimpse.pop?.trace ?? [], whenFull];
  const isPayload = (at: number): boolean =>
    glimpse.first.some((push) => holds({ at: push.at! + 1, size: marks.size - 1 }, at));
  const leaves = leavesOf(
    ring,
    addressesIn(...traces).filter((at) => !isPayload(at)),
  );
  walk.words = wordsAmong(leaves, traces);
  const start = await watchFirst(owner, walk, ring);

  let makesRoom: Observation["makesRoom"];
  if (held !== undefined) {
    // A pad may take the room of one.
    walk.batch = held - 1;
    walk.makeRoom = async (first, count) => {
      const { end, count: popped } = await owner.pop(first, count);
      if (end !== "done") throw noLayout(`--pop does not give record ${first + popped}, which --push took`);
    };
    if (!setting.hasPop) makesRoom = await findRoomMaker(owner, walk, { ...start, whenFull }, held);
  }

  const lap = await findLap(owner, walk, firstAt, stride);
  const shorter = await watchShorter(owner, walk, stride);
  const overFiller = await watchOverFiller(owner, walk, start);
  const crossings = [await watchCrossing(walk, lap)];
  if (crossings[0]!.slice(2).every(({ at }) => at === undefined)) {
    throw noLayout(
      `--push seems to succeed after ${lap} records, but stores no more; have it give false when the ring is full`,
    );
  }
  crossings.push(...(await watchShifted(owner, walk, lap, start)));
  const lowestAt = crossings[0]![2]!.at ?? firstAt;
  const slotCount = lap + Math.round((firstAt - lowestAt) / stride);
  const laps = await sampleLaps(
    walk,
    Math.max(lap, slotCount),
    (n) => lowestAt + ((n + slotCount - lap) % slotCount) * stride,
  );
  return {
    ...start,
    size: marks.size,
    leaves,
    words: walk.words,
    held,
    whenFull,
    makesRoom,
    lap,
    shorter,
    overFiller,
    crossings,
    laps,
  };
}
