// Creates and removes a ring's files. A new ring appears whole or not at all.
import {
  closeSync,
  constants,
  fchmodSync,
  lstatSync,
  mkdirSync,
  openSync,
  rmdirSync,
  statfsSync,
  unlinkSync,
} from "node:fs";
import { constants as os } from "node:os";
import { dirname } from "node:path";
import { addon } from "../../memory/addon.js";
import { checkMappable, MappedRegion } from "../../memory/mapped-region.js";
import { errnoOf, systemError } from "../../memory/system-error.js";
import { LayoutError } from "../../records/layout-error.js";
import type { RingLayout } from "../layout.js";
import { Ring } from "../ring.js";
import { type Base, type RingShape, sizeOfBase, type Sizes, TRAILER } from "./geometry.js";
import type { Location } from "./location.js";
import { planGeometry, writeHeader } from "./plan.js";
import { filesOf, refusePlantedFolder, Storage } from "./storage.js";

type FileLocation = Location & { readonly path: string };

const O_TMPFILE = constants.O_DIRECTORY | 0o20000000;
const { EDQUOT, EEXIST, ENOENT, ENOSPC, ENOTEMPTY } = os.errno;

/** The file whose constants tell others that the ring is there comes last. */
function filesInOrder({ segments, constants = [], dataAt }: RingLayout, path: string): [Base, string][] {
  const marked = constants[0]?.base === TRAILER ? dataAt.base : constants[0]?.base;
  return filesOf(path, segments).sort(([a], [b]) => Number(a === marked) - Number(b === marked));
}

function attempt<T>(action: string, call: () => T, ...harmless: number[]): T | undefined {
  try {
    return call();
  } catch (error) {
    if (harmless.includes(errnoOf(error))) return undefined;
    throw systemError(errnoOf(error), action);
  }
}

/** If another creator gets there first, its files stay. */
export function createUnlessPresent(shape: RingShape, location: FileLocation, asked: Sizes, mode: number): void {
  const { layout } = shape;
  const native = addon();
  const files = filesInOrder(layout, location.path);
  const action = `create ${location.path} for ${location.topic}`;
  if (attempt(action, () => lstatSync(files.at(-1)![1]), ENOENT)) return;

  const geometry = planGeometry(location.topic, shape, asked);
  const sizes = files.map(([base]) => sizeOfBase(layout, geometry, base));
  for (const size of sizes) checkMappable(location.subject, size);
  const folder = dirname(files[0]![1]);
  if (layout.segments) {
    refusePlantedFolder(location);
    // Whoever may read the files may enter their directory.
    attempt(action, () => mkdirSync(folder, { recursive: true, mode: mode | 0o700 | ((mode & 0o044) >> 2) }));
  }

  const storage = new Storage(location, true);
  const descriptors: number[] = [];
  try {
    for (const [n, [base, path]] of files.entries()) {
      const fd = attempt(action, () => openSync(folder, O_TMPFILE | constants.O_RDWR, mode))!;
      descriptors.push(fd);
      attempt(action, () => fchmodSync(fd, mode));
      const size = Math.max(1, sizes[n]!);
      // Reserved now, since a page that cannot be had later is a SIGBUS.
      const errno = native.allocate(fd, 0, size);
      if (errno === ENOSPC || errno === EDQUOT) throw noSpace(location, folder, sizes.slice(n));
      if (errno !== 0) throw systemError(errno, action);
      storage.regions.set(
        base,
        MappedRegion.map(path, fd, 0, size, { writable: true, prefault: false, hugePages: false }),
      );
    }
    writeHeader(new Ring(shape, storage, geometry));
    for (const [n, [, path]] of files.entries()) {
      const errno = native.linkDescriptor(descriptors[n]!, path);
      if (errno !== 0 && errno !== EEXIST) throw systemError(errno, action);
    }
  } finally {
    storage.close();
    for (const fd of descriptors) closeSync(fd);
  }
}

function noSpace({ subject }: Location, folder: string, sizes: readonly number[]): LayoutError {
  const { bavail, bsize } = statfsSync(folder);
  return new LayoutError(
    "NO_SPACE",
    `${subject} needs ${sizes.reduce((sum, size) => sum + size)} bytes, and ${folder} has ${bavail * bsize} free; ` +
      "free some, make the ring smaller, or in Docker raise --shm-size",
  );
}

/** Those who have the ring open keep its memory until they close it. */
export function removeFiles(layout: RingLayout, location: FileLocation): void {
  const action = `remove ${location.path}`;
  if (layout.segments) refusePlantedFolder(location);
  for (const [, path] of filesInOrder(layout, location.path).reverse()) attempt(action, () => unlinkSync(path), ENOENT);
  if (layout.segments) attempt(action, () => rmdirSync(location.path), ENOENT, ENOTEMPTY);
}
