import type { VarintType } from "../../model/model.js";
import { isBigint } from "./integers.js";
import type { Place } from "./place.js";
import { quote } from "./syntax.js";

/** The last two arguments of the runtime's functions. */
export const formatOf = ({ value }: VarintType): string => `${8 * value.size}, ${value.signed}`;

export const varintEnd = (type: VarintType, start: Place, limit: string, label: string): string =>
  `$.varintEnd(${quote(label)}, ${start}, ${limit}, ${formatOf(type)})`;

export const readVarint = (type: VarintType, start: Place, limit: string, label: string): string =>
  isBigint(type.value)
    ? `$.readBigVarint(${quote(label)}, ${start}, ${limit}, ${type.value.signed})`
    : `$.readVarint(${quote(label)}, ${start}, ${limit}, ${formatOf(type)})`;

export const varintSize = (type: VarintType, label: string, value: string): string =>
  `$.varintSize(${quote(label)}, ${value}, ${formatOf(type)})`;
