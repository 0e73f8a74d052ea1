// What `explain --json` prints, and what the table and the diagram are drawn from.
import type { Settings } from "./settings.js";

export interface BitRange {
  readonly name: string;
  readonly low: number;
  readonly high: number;
  readonly signed?: true;
  readonly enum?: string;
  readonly doc?: string;
}

export interface Field {
  readonly name: string;
  readonly type: string;
  /** Null if it depends on the data, as it does after a variable field. */
  readonly offset: number | null;
  /** Null for a variable field. */
  readonly size: number | null;
  /** Where a variable field's length comes from. */
  readonly length?: string;
  readonly expect?: string;
  readonly fill?: string;
  readonly bits?: readonly BitRange[];
  /** Its other keys, such as `decimals` or `if`. */
  readonly settings?: Settings;
  /** Some records lack it, because of its `if` or a short block. */
  readonly optional?: true;
  readonly doc?: string;
}

export interface Hole {
  readonly offset: number;
  readonly size: number;
}

/** Bytes with fields in them: a record, or the header, trailer or a segment of a ring. */
export interface Area {
  readonly name: string;
  readonly fields: readonly Field[];
  readonly holes: readonly Hole[];
}

export interface RecordExplanation extends Area {
  readonly kind: "record";
  readonly packing: string;
  /** Of the fixed part. */
  readonly size: number;
  readonly align: number;
  /** For a record that is not flat: its least and greatest size on the wire. Null stands for no limit. */
  readonly bounds?: { readonly min: number; readonly max: number | null };
  readonly settings?: Settings;
  readonly constants?: readonly Field[];
}

/** One definition of a schema, with its offsets and sizes worked out. */
export type Explanation = { readonly name: string; readonly doc?: string } & (
  | RecordExplanation
  | {
      readonly kind: "enum";
      readonly repr: string;
      readonly size: number;
      readonly values: readonly { readonly name: string; readonly value: number | string; readonly alias?: true }[];
    }
  | {
      readonly kind: "union";
      readonly tag: { readonly name?: string; readonly in: "payload" | "header" | "field"; readonly offset?: number };
      readonly settings?: Settings;
      readonly cases: readonly {
        /** The one that writers store by default. */
        readonly tag: number | string;
        /** All of them, if there are several. */
        readonly tags?: string;
        readonly record: string;
        readonly size: number;
        readonly flat: boolean;
      }[];
    }
  | { readonly kind: "layout"; readonly settings: Settings; readonly areas: readonly Area[] }
  | { readonly kind: "topic" | "region"; readonly settings: Settings }
);
