// A schema once it is resolved and checked, with every offset known. Emitters read this and compute no layout.
import type { Warning } from "../schema-error.js";
import type { RegionModel } from "./region-model.js";
import type { LayoutModel, TopicModel } from "./topic-model.js";
import type { EnumModel, RecordModel, UnionModel } from "./type-model.js";

export type * from "./region-model.js";
export type * from "./topic-model.js";
export type * from "./type-model.js";

/** One file's own definitions. They may refer to those of any file that it imports, directly or not. */
export interface Schema {
  /** As given, or `layoutgen:agrona` for a ready layout. */
  readonly path: string;
  /** @internal Output files' name without the extension: `market`, or `layoutgen-agrona`. */
  readonly moduleName: string;
  /** @internal The file as it was read, if there is one. */
  readonly text?: string;
  /** @internal */
  readonly doc?: string;
  /** The schemas that its `imports` name. */
  readonly imports: readonly Schema[];
  /** What is legal in it, but likely a mistake. */
  readonly warnings: readonly Warning[];
  /** @internal */
  readonly enums: readonly EnumModel[];
  /** @internal Each comes after the records that it contains. */
  readonly records: readonly RecordModel[];
  /** @internal */
  readonly unions: readonly UnionModel[];
  /** @internal The records and the unions together, each after those that it contains. */
  readonly compounds: readonly (RecordModel | UnionModel)[];
  /** @internal */
  readonly layouts: readonly LayoutModel[];
  /** @internal */
  readonly topics: readonly TopicModel[];
  /** @internal */
  readonly regions: readonly RegionModel[];
}
