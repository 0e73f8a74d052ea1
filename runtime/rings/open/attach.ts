// Opens a ring in a role.
import { sleep } from "../../host/host.js";
import { LayoutError } from "../../records/layout-error.js";
import type { RingLayout } from "../layout.js";
import { LOCK_CONSUMER, LOCK_SEAT, LOCK_WRITER, REPLACED_FIELD } from "../protocols/bus/format.js";
import { OwnHeader } from "../protocols/bus/header.js";
import { protocolOf } from "../protocols/index.js";
import type { Role } from "../protocols/subscriber.js";
import { Ring } from "../ring.js";
import { createRing } from "./files.js";
import { controlEnd, lockBaseOf, type RingShape, sizeOfBase, type Sizes, TRAILER } from "./geometry.js";
import { isWhole, type Location, mismatch, notYet } from "./location.js";
import { oldestUnfinished, replaceRing, sweep } from "./own/generations.js";
import { disagreementOf, type Joining, shapeOfStored, shapeToCreate } from "./own/shape.js";
import { planGeometry, writeHeader } from "./plan.js";
import { readHeader } from "./read-header.js";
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
const OBSERVE = "pass observe: true, though an observer can lose records";

const hasCode = (error: unknown, code: string): error is LayoutError =>
  error instanceof LayoutError && error.code === code;

const headerOf = ({ layout }: RingShape, { regions }: Storage): OwnHeader | undefined =>
  layout.ownFormat && OwnHeader.of(regions.get(undefined)!);

/** With a `first` generation, it gets the oldest replaced ring from there on that is unfinished, if there is one. */
export function attachReader(
  shape: RingShape,
  location: Location,
  role: Role,
  options: ReaderAttachOptions,
  first?: number,
): Ring {
  const { consumer } = options;
  const announces = role === "listener" && shape.layout.lifecycle?.consumer !== undefined;
  const open = (writable: boolean, place = location): Ring => {
    const storage = openStorage(shape, place, writable, options);
    const isRetired = place !== location;
    let retired: Location | undefined;
    try {
      const present = isRetired ? undefined : headerOf(shape, storage);
      if (present && role === "consumer") sweep(location, present);
      if (present && first !== undefined) {
        retired = oldestUnfinished(location, present, first, role === "consumer" ? (consumer ?? "") : consumer);
      }
      if (!retired) return joinAsReader(shape, storage, { role, consumer, isRetired }, options);
    } catch (error) {
      storage.close();
      throw error;
    }
    storage.close();
    return open(writable, retired);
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
    return createRing(shapeToCreate(shape), location, { ...options, mode: options.mode ?? 0o600, replace: false });
  }
  const storage = openStorage(shape, location, true, { prefault: false });
  try {
    if (awaitsHeader(shape.layout, storage)) createInPlace(shapeToCreate(shape), storage, options);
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
  const waits = replace || protocolOf(shape.layout).hasManyProducers(shape.layout);
  for (const deadline = performance.now() + Math.max(timeout, PASSING_MS); ;) {
    signal?.throwIfAborted();
    if (isWhole(location)) await createUnlessPresent(shape, location, options);
    const storage = openStorage(shape, location, true, options);
    try {
      const ring = await joinAsWriter(shape, storage, options);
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

function read(shape: RingShape, storage: Storage, joining: Joining, asked: Sizes): Ring {
  const { location } = storage;
  const header = headerOf(shape, storage);
  const ring = readHeader(header ? shapeOfStored(shape, header, location, joining) : shape, storage, asked);
  if (shape.layout.ownFormat && !header) throw notYet(location, "was still being created");
  if (ring.wasTruncated()) throw notYet(location, "was truncated as it was being opened");
  return ring;
}

function joinAsReader(shape: RingShape, storage: Storage, joining: Joining, asked: Sizes): Ring {
  const ring = read(shape, storage, joining, asked);
  const { role, consumer } = joining;
  const at = lockBaseOf(shape.layout) + LOCK_CONSUMER + (ring.shape.stored?.consumerIndex ?? 0);
  if (role !== "consumer" || storage.locks?.tryLock(at) !== false) return ring;
  if (consumer !== undefined) throw ring.error("RING_BUSY", `already has the consumer ${consumer}`);
  const advice = shape.layout.ownFormat ? "list the topic's consumers, or " : "";
  throw ring.error("RING_BUSY", `already has a consumer; to read beside it, ${advice}${OBSERVE}`);
}

/** Gives nothing if the name now leads to another ring than the one that was attached. */
async function joinAsWriter(shape: RingShape, storage: Storage, options: WriterAttachOptions) {
  const { location, locks } = storage;
  const isShared = protocolOf(shape.layout).hasManyProducers(shape.layout);
  const isBusy = !isShared && locks?.tryLock(lockBaseOf(shape.layout) + LOCK_WRITER) === false;
  if (!isWhole(location) && !isBusy && awaitsHeader(shape.layout, storage)) {
    createInPlace(shapeToCreate(shape), storage, options);
  }
  const ring = read(shape, storage, { role: "writer" }, options);
  const header = headerOf(shape, storage);
  const key = header && disagreementOf(shape, ring.shape);
  if (key && !options.replace) throw mismatch(location, `it differs in ${key}; to take over, pass replace: true`);
  if (key) return replaceRing(ring, shape, options).then(() => undefined);
  if (isBusy) throw ring.error("RING_BUSY", "already has a writer");
  if (!header) return ring;

  const seated = isShared && locks ? withSeat(ring) : ring;
  if (storage.wasReplaced()) return undefined;
  // A writer may have died half way through replacing this ring.
  header.set(REPLACED_FIELD, false);
  sweep(location, header);
  return seated;
}

function withSeat(ring: Ring): Ring {
  const { shape, storage, geometry } = ring;
  const stored = shape.stored!;
  for (let seatIndex = 0; seatIndex < stored.seatCount; seatIndex++) {
    if (!storage.locks!.tryLock(LOCK_SEAT + seatIndex)) continue;
    return new Ring({ ...shape, stored: { ...stored, seatIndex } }, storage, geometry);
  }
  throw ring.error("RING_BUSY", "already has as many producers as it can take");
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

function createInPlace(shape: RingShape, storage: Storage, asked: Sizes): void {
  const { topic, subject } = storage.location;
  const { length } = storage.regions.get(undefined)!;
  const geometry = planGeometry(topic, shape, asked, length);
  const size = sizeOfBase(shape.layout, geometry, undefined);
  if (size > length) {
    throw new LayoutError("INVALID_ARGUMENT", `${subject} is too short: the ring takes ${size} bytes, found ${length}`);
  }
  writeHeader(new Ring(shape, storage, geometry));
}
