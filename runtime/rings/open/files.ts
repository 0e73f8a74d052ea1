// Creates and removes a ring's storage. A new ring appears whole or not at all.
import { BufferMemory } from "../../memory/buffer-memory.js";
import type { Draft, FileOwner } from "../../storage/provider.js";
import { create, exists, remove } from "../../storage/storage.js";
import type { RingLayout } from "../layout.js";
import { protocolOf } from "../protocols/index.js";
import { Ring } from "../ring.js";
import { type Base, controlEnd, type Geometry, type RingShape, sizeOfBase, type Sizes, TRAILER } from "./geometry.js";
import { isWhole, type Location } from "./location.js";
import { planGeometry, writeHeader } from "./plan.js";
import { checkSegmentsFit, Storage } from "./storage.js";

export interface CreateOptions extends Sizes {
  readonly mode: number;
  readonly owner?: FileOwner;
  /** Take the name from the ring that has it. */
  readonly replace?: boolean | undefined;
}

/** The file whose constants tell others that the ring is there comes last. */
function filesInOrder({ segments, constants = [], dataAt }: RingLayout): { base: Base; file?: string }[] {
  if (!segments) return [{ base: undefined }];
  const marked = constants[0]?.base === TRAILER ? dataAt.base : constants[0]?.base;
  const files = segments.map(({ name, file }) => ({ base: name, file }));
  return files.sort((a, b) => Number(a.base === marked) - Number(b.base === marked));
}

/** It does nothing if the ring is there, or is to be in memory that the caller provides. The first creator wins. */
export async function createRing(shape: RingShape, location: Location, options: CreateOptions): Promise<void> {
  const { layout } = shape;
  const { mode, owner, replace } = options;
  const files = filesInOrder(layout);
  checkSegmentsFit(location, layout.segments);
  if (!isWhole(location) || (!replace && exists(location, files.at(-1)!.file))) return;
  const geometry = planGeometry(location.topic, shape, options);
  const parts = files.map(({ base, file }) => ({ file, size: sizeOfBase(layout, geometry, base) }));
  const fill = (drafts: readonly Draft[]): Promise<void> =>
    writeHeaders(shape, location, geometry, new Map(files.map(({ base }, n) => [base, drafts[n]!])));
  await create(location, { parts, mode, owner, replace, fill });
}

/**
 * Through private memory, of which only the pages that are written are ever touched. A mapping would have to be
 * detached, and once any buffer has been, V8 checks for that in every access of every other.
 */
async function writeHeaders(shape: RingShape, location: Location, geometry: Geometry, drafts: Map<Base, Draft>) {
  const { layout } = shape;
  const image = new Storage(location, true);
  for (const base of drafts.keys()) {
    const size = sizeOfBase(layout, geometry, base);
    image.regions.set(base, new BufferMemory(new ArrayBuffer(size), 0, size));
  }
  writeHeader(new Ring(shape, image, geometry));
  for (const [base, draft] of drafts) {
    const { bytes } = image.regions.get(base)!;
    const write = (at: number, length: number): Promise<void> => draft.write(bytes.subarray(at, at + length), at);
    await write(0, controlEnd(layout, base));
    if (base !== layout.dataAt.base) continue;
    if (protocolOf(layout).prepare) await write(geometry.dataAt, geometry.trailerAt - geometry.dataAt);
    if (layout.trailerSize) await write(geometry.trailerAt, layout.trailerSize);
  }
}

/** Those who have the ring open keep its memory until they close it. */
export function removeRing(layout: RingLayout, location: Location): void {
  const files = layout.segments && filesInOrder(layout).map(({ file }) => file!);
  remove(location, files?.reverse());
}
