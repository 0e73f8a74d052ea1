import { LayoutError } from "../../records/layout-error.js";
import { locate, type Where } from "./location.js";
import { requireSize } from "./read-header.js";
import { LONGEST_SCHEMA } from "./schema-difference.js";
import { Storage } from "./storage.js";

// From docs/ring-format.md. Opening the ring with the schema found here checks the whole header.
const MAGIC = 0x4c41594f55544731n;
const OVERFLOW_AT = 13;
const OVERWRITING = 2;
const SCHEMA_LENGTH_AT = 52;
const SCHEMA_AT = 4096;

/** The schema that a ring in layoutgen's own format carries. Anyone may have written the text. */
export function readStoredRing(where: Where): { schema: string; overwriting: boolean } {
  const location = { ...locate("the ring", where), subject: `the ring ${where.name ?? where.path}` };
  const refuse = (cause: string): LayoutError => new LayoutError("LAYOUT_MISMATCH", `${location.subject} ${cause}`);
  const storage = Storage.open(location, undefined, { writable: false, prefault: false, hugePages: false });
  try {
    const { data, bytes } = storage.regions.get(undefined)!;
    if (bytes.length < 8 || data.getBigUint64(0, true) !== MAGIC) {
      throw refuse("is not in layoutgen's own format, so it carries no schema; give its schema and topic");
    }
    requireSize(storage, undefined, SCHEMA_AT, "its header takes");
    const length = data.getUint32(SCHEMA_LENGTH_AT, true);
    if (length > LONGEST_SCHEMA)
      throw refuse(`carries a schema of ${length} bytes, and the limit is ${LONGEST_SCHEMA}`);
    requireSize(storage, undefined, SCHEMA_AT + length, "its header and schema take");
    return {
      schema: Buffer.from(bytes.subarray(SCHEMA_AT, SCHEMA_AT + length)).toString(),
      overwriting: data.getUint8(OVERFLOW_AT) === OVERWRITING,
    };
  } finally {
    storage.close();
  }
}
