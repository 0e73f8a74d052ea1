// Opens a ring in a role.
import { sleep } from "../../host/host.js";
import { LayoutError } from "../../records/layout-error.js";
import { listenerStores } from "../bells.js";
import { formatOf } from "../formats.js";
import type { RingLayout } from "../layout.js";
import type { Role } from "../protocols/subscriber.js";
import { Ring } from "../ring.js";
import { createRing } from "./files.js";
import { OBSERVE } from "./format.js";
import { controlEnd, type RingShape, sizeOfBase, type Sizes, TRAILER } from "./geometry.js";
import { isWhole, type Location } from "./location.js";
import { planGeometry, writeHeader } from "./plan.js";
import { misaligned, Storage } from "./storage.js";

export interface AttachOptions extends Sizes {
  /** Touch the ring's pages at open, so that no record waits for one. Default: true. */
  readonly prefault?: boolean | undefined;
  /** Ask for transparent huge pages. Default: false. */
  readonly hugePages?: boolean | undefined;
}

export interface CreationOptions extends AttachOptions {
  /** The permissions of a new ring. Default: `0o600`. */
  readonly mode?: number | undefined;
}

export interface ReaderAttachOptions extends AttachOptions {
  /** Which of the topic's `consumers` this reader is. An observer starts where that consumer is. */
  readonly consumer?: string | undefined;
}

export interface WriterAttachOptions extends CreationOptions {
  /** Take over from a ring with a compatible schema, or with other `consumers` or `producers`. */
  readonly replace?: boolean | undefined;
}

/** Those who clear a dead producer's claim, or replace the ring, hold other writers' locks for at most this long. */
const PASSING_MS = 250;
const BUSY_RETRY_MS = 5;

const hasCode = (error: unknown, code: string): error is LayoutError =>
  error instanceof LayoutError && error.code === code;

/** With a `generation`, it gets the oldest replaced ring from there on that is unfinished, if there is one. */
export function attachReader(
  shape: RingShape,
  location: Location,
  role: Role,
  options: ReaderAttachOptions,
  generation?: number,
): Ring {
  const announces =
    role === "listener" && (shape.layout.lifecycle?.consumer !== undefined || listenerStores(shape.layout));
  const open = (writable: boolean): Ring => {
    const opened: Storage[] = [];
    const map = (place: Location): Storage => opened[opened.push(openStorage(shape, place, writable, options)) - 1]!;
    let ring: Ring | undefined;
    try {
      return (ring = formatOf(shape.layout).joinAsReader(shape, location, map, { ...options, role, generation }));
    } finally {
      for (const storage of opened) if (storage !== ring?.storage) storage.close();
    }
  };
  try {
    return open(announces || role === "consumer");
  } catch (error) {
    if (!hasCode(error, "PERMISSION_DENIED")) throw error;
    // A listener can do without a heartbeat and a waiter word.
    if (announces) return open(false);
    if (role !== "consumer") throw error;
    throw new LayoutError(error.code, `${error.message}; a consumer stores its position, so to only read, ${OBSERVE}`);
  }
}

/** Creates the ring if it is missing, or if it is to be in blank memory that the caller provides. */
export async function createUnlessPresent(
  shape: RingShape,
  location: Location,
  options: CreationOptions,
): Promise<void> {
  if (shape.layout.rules?.ownerCreates) return;
  if (isWhole(location)) {
    const whole = formatOf(shape.layout).shapeToCreate(shape, false);
    return createRing(whole, location, { ...options, mode: options.mode ?? 0o600, replace: false });
  }
  const storage = openStorage(shape, location, true, { prefault: false });
  try {
    if (awaitsHeader(shape.layout, storage)) createInPlace(shape, storage, options);
  } finally {
    storage.close();
  }
}

/** It creates the ring too. Where a lock may soon be free, it waits for that until the `timeout`. */
export async function attachWriter(
  shape: RingShape,
  location: Location,
  options: WriterAttachOptions & { readonly timeout?: number | undefined; readonly signal?: AbortSignal | undefined },
): Promise<Ring> {
  const { replace, timeout = 0, signal } = options;
  const format = formatOf(shape.layout);
  const lock = format.writerLockOf(shape);
  const waits = replace || lock === undefined;
  for (const deadline = performance.now() + Math.max(timeout, PASSING_MS); ;) {
    signal?.throwIfAborted();
    if (isWhole(location)) await createUnlessPresent(shape, location, options);
    const storage = openStorage(shape, location, true, options);
    try {
      const isBusy = lock !== undefined && storage.locks?.tryLock(lock) === false;
      if (!isWhole(location) && !isBusy && awaitsHeader(shape.layout, storage)) createInPlace(shape, storage, options);
      const ring = await format.joinAsWriter(shape, storage, isBusy, options);
      if (ring) return ring;
      storage.close();
    } catch (error) {
      storage.close();
      if (!(waits && hasCode(error, "RING_BUSY") && performance.now() < deadline)) throw error;
      await sleep(BUSY_RETRY_MS);
    }
  }
}

function openStorage({ layout }: RingShape, location: Location, writable: boolean, options: AttachOptions): Storage {
  const { prefault = true, hugePages = false } = options;
  const { topic, offset = 0 } = location;
  const isWide = layout.lifecycle !== undefined || Object.values(layout.cursors).some(({ size }) => size === 8);
  if (isWide && offset % 8 !== 0) throw misaligned(topic, offset, 8);
  return Storage.open(location, layout.segments, { writable, prefault, hugePages });
}

/** Zeroed memory is already an empty ring, unless the layout has constants or keeps sizes in its header. */
function awaitsHeader(layout: RingLayout, storage: Storage): boolean {
  const { dataAt, bufferSize, slotCount, slotSize, maxRecords, constants = [] } = layout;
  const holdsSizes = [dataAt, bufferSize, slotCount, slotSize, maxRecords].some(
    (size) => typeof size === "object" && "name" in size,
  );
  if (layout.rules?.ownerCreates || (!holdsSizes && constants.length === 0)) return false;
  const { bytes } = storage.regions.get(undefined)!;
  // Where a trailer is depends on the sizes, so with one all of the memory must be blank.
  const end = constants.some(({ base }) => base === TRAILER) ? bytes.length : controlEnd(layout, undefined);
  return bytes.subarray(0, end).every((byte) => byte === 0);
}

function createInPlace(wanted: RingShape, storage: Storage, asked: Sizes): void {
  const shape = formatOf(wanted.layout).shapeToCreate(wanted, true);
  const { topic, subject } = storage.location;
  const { length } = storage.regions.get(undefined)!;
  const geometry = planGeometry(topic, shape, asked, length);
  const size = sizeOfBase(shape.layout, geometry, undefined);
  if (size > length) {
    throw new LayoutError("INVALID_ARGUMENT", `${subject} is too short: the ring takes ${size} bytes, found ${length}`);
  }
  writeHeader(new Ring(shape, storage, geometry));
}
