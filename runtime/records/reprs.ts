// What a column must know of a property beyond its `Shape`. For an array, it is of the innermost elements.

export interface IntRepr {
  readonly kind: "int";
  readonly bits: number;
  readonly signed?: true;
  readonly time?: "s" | "ms" | "us" | "ns";
  /** The stored values that read as `null`. */
  readonly nulls?: readonly bigint[];
  /** For 64 bits that every record has in one place: where, so that they can be read without making a bigint. */
  readonly at?: number;
  readonly isBigEndian?: true;
}

export interface FloatRepr {
  readonly kind: "float";
  readonly bits: number;
  readonly hasNulls?: true;
}

/** UTF-8 that every record has in one place, and so can be read without making a string. */
export interface PaddedRepr {
  readonly kind: "padded";
  readonly at: number;
  readonly size: number;
  readonly pad: "nul" | "space" | "zeros";
}

export type Repr = IntRepr | FloatRepr | PaddedRepr | { readonly kind: "bool" | "text" };
