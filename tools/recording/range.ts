import { OptionError } from "../../generator/common/failure.js";

/** A part of a recording. Each end is a time at which records were recorded, or a position. */
export interface Range {
  /** The first record to read. */
  readonly from?: Date | bigint | undefined;
  /** The first record not to read. */
  readonly to?: Date | bigint | undefined;
}

export function checkRange(range: Range): void {
  for (const key of ["from", "to"] as const) {
    const point = range[key];
    if (point === undefined || (typeof point === "bigint" ? point >= 0n : Number.isFinite(point?.getTime?.())))
      continue;
    throw new OptionError(
      (option) => `expected ${option(key)} to be a valid Date or a position, found ${String(point)}`,
    );
  }
  const { from, to } = range;
  if (typeof from === "object" && typeof to === "object" && from > to) {
    throw new OptionError((option) => `${option("from")} is later than ${option("to")}`);
  }
}
