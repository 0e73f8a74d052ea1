// The constant that is generated for a region.
import { keepTrying } from "../calls/keep-trying.js";
import {
  aBoolean,
  aDuration,
  aFunction,
  aMode,
  anInteger,
  checkOptions,
  OPEN_OPTIONS,
  type OpenOptions,
  type Rules,
} from "../calls/options.js";
import type { WakeOptions } from "../memory/bells/wake.js";
import { LayoutError } from "../records/layout-error.js";
import { isWhole, locate, type Location, misaligned, type Where, WHERE_OPTIONS } from "../storage/location.js";
import { create, exists, remove } from "../storage/storage.js";
import type { Loss } from "../transport/seam.js";
import { foreignFormat } from "./foreign-format.js";
import type { Count, Format } from "./format.js";
import { Link } from "./link.js";
import { type Lending, OpenRegion, type RegionReader, type RegionWriter } from "./open-region.js";
import { type Plan, Records } from "./records.js";
import type { RegionLock, RegionSpec, RegionTypes } from "./spec.js";
import { tableFormat } from "./table-format.js";

/** What a region's `open` and `inspect` take. */
export interface RegionOptions extends Where, OpenOptions, WakeOptions {
  /** Open it for `update`, and create it if it is missing. Default: false. */
  readonly write?: boolean | undefined;
  /** Have `changes` poll, so that it takes no wake from the reader that it is meant for. Default: false. */
  readonly observe?: boolean | undefined;
  /** How many records it has, in place of the schema's `count`. */
  readonly count?: number | undefined;
  /** The permissions of a new region. Default: `0o600`. */
  readonly mode?: number | undefined;
  /** How long a read waits for one update to finish before it throws `UPDATE_UNFINISHED`, in ms. Default: 1000. */
  readonly updateTimeout?: number | undefined;
  /** Called when a reader's file turns out to be truncated or replaced. Without it, the reader warns once. */
  readonly onLoss?: ((loss: Loss) => void) | undefined;
  /** Touch the region's pages at open, so that no read waits for one. Default: true. */
  readonly prefault?: boolean | undefined;
  /** Ask for transparent huge pages. Default: false. */
  readonly hugePages?: boolean | undefined;
}

/** One look at a region. */
export interface RegionState {
  readonly lock: RegionLock["kind"];
  readonly count: number;
  readonly recordSize: number;
  /** Whether a writer has it open. Undefined where no lock tells, as of other programs. */
  readonly writer: boolean | undefined;
  /** For a table: how many records have a value, and how many updates there have been, modulo 2^32. */
  readonly written?: number;
  readonly updates?: number;
  /** The records that were in the middle of an update. */
  readonly updating: readonly number[];
}

/** The constant that is generated for a region. */
export interface Region<T extends RegionTypes> {
  readonly name: string;
  /** Attaches to it for writing. It creates the region if it is missing, and never wipes one. */
  open(options: RegionOptions & { readonly write: true }): Promise<RegionWriter<T>>;
  /** Attaches to it read-only. */
  open(options?: RegionOptions): Promise<RegionReader<T>>;
  /** One look at the region, which writes nothing. */
  inspect(options?: RegionOptions): Promise<RegionState>;
  /** How many bytes a new region takes, as for a `SharedArrayBuffer`. */
  byteLength(options?: Pick<RegionOptions, "count">): number;
  /** Deletes the region if it is there. Ends that have it open keep its memory. */
  remove(where?: Where): void;
}

const REGION_OPTIONS: Rules<RegionOptions> = {
  ...WHERE_OPTIONS,
  ...OPEN_OPTIONS,
  write: aBoolean,
  observe: aBoolean,
  eventfd: anInteger(0),
  count: anInteger(1),
  mode: aMode,
  updateTimeout: aDuration,
  onLoss: aFunction,
  prefault: aBoolean,
  hugePages: aBoolean,
};

function formatOf(spec: RegionSpec): Format {
  return spec.lock.kind === "table" ? tableFormat(spec.record, spec.lock.schema) : foreignFormat(spec, spec.lock);
}

function stateOf({ lock, record }: RegionSpec, records: Records): RegionState {
  const { count, seqlock, arrangement, attachment, plan } = records;
  const isTable = lock.kind === "table";
  const updating: number[] = [];
  let written = 0;
  for (let index = 0; seqlock && index < count; index++) {
    const at = records.offsetOf(index);
    if (!seqlock.isSettled(at)) updating.push(index);
    if (isTable && !arrangement.isBlank(at)) written++;
  }
  const isLocked = seqlock && attachment.locks?.isLocked(plan.format.writerLockAt!);
  const common = { lock: lock.kind, count, recordSize: record.size, updating };
  if (!isTable) return { ...common, writer: isLocked || undefined };
  return { ...common, writer: isLocked, written, updates: records.updates()! >>> 0 };
}

export function region<T extends RegionTypes>(spec: RegionSpec, lending: Lending<T>): Region<T> {
  const { name } = spec;
  const find = (where: Where): Location => locate({ owner: name, noun: "region" }, where, spec.location);

  function planFor(options: RegionOptions): Plan {
    checkOptions(name, options, REGION_OPTIONS);
    const { count = spec.count, write = false, prefault = true, hugePages = false, updateTimeout = 1000 } = options;
    if ((options.offset ?? 0) % 8 !== 0) throw misaligned(name, options.offset!, 8);
    const bell = { wake: spec.wake, eventfd: options.eventfd, observe: options.observe ?? false };
    return {
      format: formatOf(spec),
      location: find(options),
      count,
      write,
      prefault,
      hugePages,
      updateTimeout,
      ...bell,
    };
  }

  function known(count: Count): number {
    if (count !== "rest") return count;
    throw new LayoutError("INVALID_ARGUMENT", `${name}: the schema's count is rest, so to create it, pass count`);
  }

  async function createIfMissing({ format, location, count }: Plan, mode: number): Promise<void> {
    // Zeros are no semaphore: only its owner can make one.
    if (spec.wake?.semaphore || !isWhole(location) || exists(location)) return;
    const parts = [{ size: format.byteLength(known(count)) }];
    await create(location, { parts, mode, fill: ([draft]) => format.create(draft!, known(count)) });
  }

  return {
    name,

    async open(options: RegionOptions = {}) {
      const plan = planFor(options);
      const records = await keepTrying(options, async () => {
        if (plan.write) await createIfMissing(plan, options.mode ?? 0o600);
        return new Records(plan);
      });
      await records.memory.prefaulted;
      return new OpenRegion<T>(spec, lending, new Link(records, options.onLoss));
    },

    async inspect(options = {}) {
      const plan = { ...planFor(options), write: false, observe: true, prefault: false };
      const records = await keepTrying(options, async () => new Records(plan));
      try {
        return stateOf(spec, records);
      } finally {
        records.close();
      }
    },

    byteLength(options = {}) {
      checkOptions(name, options, REGION_OPTIONS);
      return formatOf(spec).byteLength(known(options.count ?? spec.count));
    },

    remove(where = {}) {
      checkOptions(name, where, REGION_OPTIONS);
      remove(find(where));
    },
  };
}
