// What can be done to a ring in layoutgen's own format without a topic. Opening it checks the whole header.
import { LONGEST_SCHEMA } from "../../evolution/compare.js";
import { LayoutError } from "../../records/layout-error.js";
import { locate, type Location, notYet, type Where } from "../open/location.js";
import * as format from "./constants.js";
import type { OwnHeader } from "./header.js";
import { oldestUnfinished, setEvicted, withHeader } from "./retired.js";
import { indexOfConsumer } from "./shape.js";

export interface StoredRing {
  /** Anyone may have written the text. */
  readonly schema: string;
  readonly overwriting: boolean;
  readonly consumers?: readonly string[];
  readonly producers?: "many";
}

const refusal = ({ subject }: Location, cause: string): LayoutError =>
  new LayoutError("LAYOUT_MISMATCH", `${subject} ${cause}`);

function describe(location: Location, header: OwnHeader): StoredRing {
  const length = header.get(format.SCHEMA_LENGTH_FIELD);
  if (length > LONGEST_SCHEMA) {
    throw refusal(location, `carries a schema of ${length} bytes, and the limit is ${LONGEST_SCHEMA}`);
  }
  const schema = header.schema(LONGEST_SCHEMA);
  if (schema === undefined) throw notYet(location, "is too short: it ends inside its schema");
  return { schema, overwriting: header.get(format.OVERFLOW_FIELD) === format.OVERFLOW_LAP_DETECT, ...header.keys };
}

/** With a consumer, or `""` for one without a name, it describes the ring that this consumer will read first. */
export function readStoredRing(where: Where, consumer?: string): StoredRing {
  const subject = `the ring ${where.name ?? where.path ?? ""}`.trimEnd();
  const read = (location: Location, name?: string): StoredRing =>
    withHeader(location, false, (header) => {
      const advice = "so it carries no schema; give its schema and topic";
      if (!header) throw refusal(location, `is not in layoutgen's own format, ${advice}`);
      const retired = name === undefined ? undefined : oldestUnfinished(location, header, 0, name);
      return retired ? read(retired) : describe(location, header);
    });
  return read({ ...locate("the ring", where), subject }, consumer);
}

/** Only a consumer with a name checks what it reads, so no other can be evicted. */
export function evictConsumer(location: Location, name: string): void {
  withHeader(location, true, (header) => {
    if (!header) throw refusal(location, "is not in layoutgen's own format, so it has no consumers");
    indexOfConsumer(header, location, name ?? "");
  });
  setEvicted(location, 0, name, true);
}
