// layoutgen's own tables, as docs/table-format.md specifies them.
import { compareSchemas, firstAddition, LONGEST_SCHEMA } from "../evolution/compare.js";
import { fence } from "../memory/ordering.js";
import type { SharedMemory } from "../memory/shared-memory.js";
import type { RecordShape } from "../records/codec.js";
import { LayoutError } from "../records/layout-error.js";
import { readInteger, roundUp, writeInteger } from "../rings/integers.js";
import { isWhole, locate, type Location, mismatch, notYet, type Where } from "../storage/location.js";
import { attach } from "../storage/storage.js";
import { counterIn } from "./counter.js";
import type { Arrangement, Count, Format } from "./format.js";
import { Seqlock } from "./seqlock.js";
import * as table from "./table-constants.js";
import { SEQUENCE, TableUpdater, WRITTEN } from "./table-updater.js";

const { MAGIC, VERSION, SCHEMA_AT } = table;

const get = ({ data }: SharedMemory, field: typeof table.COUNT_FIELD): number =>
  Number(readInteger(data, field.at, field));
const isTable = ({ data, length }: SharedMemory): boolean => length >= 8 && data.getBigUint64(0, true) === MAGIC;
const startsWith = (bytes: Uint8Array, start: Uint8Array): boolean => start.every((byte, n) => bytes[n] === byte);

function requireLength(location: Location, { length }: SharedMemory, needed: number, what: string): void {
  if (length < needed) throw notYet(location, `is too short: ${what} ${needed} bytes, found ${length}`);
}

function storedSchema(location: Location, memory: SharedMemory): Uint8Array {
  requireLength(location, memory, SCHEMA_AT, "a table's header takes");
  const version = get(memory, table.VERSION_FIELD);
  if (version !== VERSION) throw mismatch(location, `expected table format version ${VERSION}, found ${version}`);
  const length = get(memory, table.SCHEMA_LENGTH_FIELD);
  if (length > LONGEST_SCHEMA) throw mismatch(location, `it carries a schema of ${length} bytes, which is too long`);
  requireLength(location, memory, SCHEMA_AT + length, "its header and schema take");
  return memory.bytes.slice(SCHEMA_AT, SCHEMA_AT + length);
}

/** A table's record cannot grow, so what a ring would take as an addition is a difference too. */
function firstDifference(own: string, stored: string): string {
  const { conflict } = compareSchemas(own, stored);
  if (conflict !== undefined) return conflict;
  const addition = firstAddition(own, stored);
  return addition === undefined ? "its schema is another" : `only one of the two has ${addition}`;
}

/** The schema that a table carries, or undefined if the memory holds no table. Anyone may have written the text. */
export function readStoredTable(where: Where): string | undefined {
  const location = locate({ owner: "the ring or table", noun: "table" }, where);
  const attachment = attach(location, { writable: false, prefault: false, hugePages: false });
  try {
    const { memory } = attachment;
    return isTable(memory) ? new TextDecoder().decode(storedSchema(location, memory)) : undefined;
  } finally {
    attachment.close();
  }
}

export interface TableFormat extends Format {
  /** A record that was never updated is stored as zeros, and reads as what this stores. */
  readonly writeDefaults: RecordShape["writeDefaults"];
}

export function tableFormat(record: RecordShape, schemaText: string): TableFormat {
  const schema = new TextEncoder().encode(schemaText);
  const dataAt = roundUp(SCHEMA_AT + schema.length, table.ALIGN_DATA);
  const slotSize = roundUp(table.HEAD_SIZE + record.size, table.ALIGN_SLOT);
  const byteLength = (count: number): number => dataAt + (count + 1) * slotSize;

  function headerFor(count: number): Uint8Array {
    const data = new DataView(new ArrayBuffer(table.LIMIT_FIXED));
    const fields = [
      [table.MAGIC_FIELD, MAGIC],
      [table.VERSION_FIELD, VERSION],
      [table.DATA_AT_FIELD, dataAt],
      [table.RECORD_SIZE_FIELD, record.size],
      [table.COUNT_FIELD, count],
      [table.SLOT_SIZE_FIELD, slotSize],
      [table.SCHEMA_AT_FIELD, SCHEMA_AT],
      [table.SCHEMA_LENGTH_FIELD, schema.length],
    ] as const;
    for (const [field, value] of fields) writeInteger(data, field.at, field, BigInt(value));
    return new Uint8Array(data.buffer);
  }

  function createInPlace({ subject }: Location, memory: SharedMemory, asked: Count): void {
    const count = asked === "rest" ? Math.max(1, Math.floor((memory.length - dataAt) / slotSize) - 1) : asked;
    if (byteLength(count) > memory.length) {
      const cause = `the table takes ${byteLength(count)} bytes, found ${memory.length}`;
      throw new LayoutError("INVALID_ARGUMENT", `${subject} is too short: ${cause}`);
    }
    memory.bytes.fill(0, 0, byteLength(count));
    memory.bytes.set(schema, SCHEMA_AT);
    memory.bytes.set(headerFor(count).subarray(8), 8);
    fence();
    memory.wide[0] = MAGIC;
  }

  function checkHeader(location: Location, memory: SharedMemory, asked: Count): number {
    if (!isTable(memory)) {
      if (!memory.wide[0]) throw notYet(location, "holds no table yet");
      throw mismatch(location, "it is not a table in layoutgen's own format");
    }
    fence();
    const stored = storedSchema(location, memory);
    if (stored.length !== schema.length || !startsWith(stored, schema)) {
      throw mismatch(location, firstDifference(schemaText, new TextDecoder().decode(stored)));
    }
    const count = get(memory, table.COUNT_FIELD);
    if (count < 1 || count > table.LIMIT_COUNT || !startsWith(memory.bytes, headerFor(count))) {
      throw mismatch(location, "the sizes in its header are damaged");
    }
    if (asked !== "rest" && asked !== count) throw mismatch(location, `expected ${asked} records, found ${count}`);
    requireLength(location, memory, byteLength(count), `its ${count} records take`);
    return count;
  }

  return {
    writerLockAt: table.LOCK_WRITER,
    writeDefaults: record.writeDefaults,
    byteLength,

    async create(draft, count) {
      await draft.write(schema, SCHEMA_AT);
      await draft.write(headerFor(count), 0);
    },

    check(location, { memory }, asked, isWriter): Arrangement {
      const isNew =
        isWriter && !isWhole(location) && memory.bytes.subarray(0, table.LIMIT_FIXED).every((byte) => byte === 0);
      if (isNew) createInPlace(location, memory, asked);
      const count = checkHeader(location, memory, asked);
      const header = headerFor(count);
      return {
        count,
        first: dataAt + table.HEAD_SIZE,
        stride: slotSize,
        seqlock: new Seqlock(counterIn(memory, { at: SEQUENCE, size: 4 })),
        updatesAt: table.UPDATES_FIELD.at,
        isBlank: (at) => memory.words[(at + WRITTEN) / 4] === 0,
        isIntact: () => startsWith(memory.bytes, header) && startsWith(memory.bytes.subarray(SCHEMA_AT), schema),
      };
    },

    updater: (location, { memory }, arrangement) => new TableUpdater(location, memory, arrangement, record),
  };
}
