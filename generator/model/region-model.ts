// Regions once they are resolved and checked.
import type { WakeSpec } from "../../runtime/memory/bells/wake.js";
import type { RegionLock } from "../../runtime/regions/spec.js";
import type { LocationModel } from "./topic-model.js";
import type { Named, RecordModel } from "./type-model.js";

export type { CounterField, RegionLock } from "../../runtime/regions/spec.js";

export interface RegionModel extends Named {
  readonly kind: "region";
  /** It is flat, and takes at least one byte. */
  readonly record: RecordModel;
  readonly location?: LocationModel;
  /** The offset of the first record. It is 0 for a table, whose header says where its records are. */
  readonly at: number;
  /** `rest` is as many as fit, or as the table has. */
  readonly count: number | "rest";
  /** Ready for the runtime as it is. */
  readonly lock: RegionLock;
  readonly wake?: WakeSpec;
}
