import type { Codec, RecordShape } from "../internals.js";
import type { Tables } from "./tables.js";

/** An input of records, as `convert` sees it. */
export interface Source {
  /** Undefined for raw payloads. */
  readonly codec: Codec | undefined;
  /** From such a record to its rows. */
  readonly path: readonly string[];
  readonly header?: RecordShape | undefined;
  /** How much has been read, from 0 to 1, if its length is known. */
  readonly share: number | undefined;
  /**
   * Adds records until the limit or the job's signal. After each few it yields the tables that have them, which for
   * records of an older schema are others than those that it was given.
   */
  fill(tables: Tables): AsyncIterable<Tables>;
  close?(): Promise<unknown>;
}
