import { max, median, min } from "simple-statistics";
import type { Figures, Row } from "./suite.js";

export interface Result extends Row {
  readonly median: number;
  readonly lowest: number;
  readonly highest: number;
  readonly ratio: number | undefined;
  readonly isMet: boolean | undefined;
}

export function summarise(row: Row, runs: ReadonlyMap<string, readonly Figures[]>): Result {
  const valuesOf = (contender: string): number[] =>
    runs.get(contender)!.map((figures) => figures[row.figure ?? "rate"]!);
  const values = valuesOf(row.contender);
  const ratio = row.against === undefined ? undefined : median(values) / median(valuesOf(row.against));
  const judged = ratio ?? median(values);
  const { atLeast = -Infinity, atMost = Infinity } = row;
  const isMet = (row.atLeast ?? row.atMost) === undefined ? undefined : judged >= atLeast && judged <= atMost;
  return { ...row, median: median(values), lowest: min(values), highest: max(values), ratio, isMet };
}

const { format } = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });

export const HEADINGS = ["measure", "median", "range", "ratio", "target"];

export function cellsOf({ label, unit, median, lowest, highest, ratio, atLeast, atMost, isMet }: Result): string[] {
  const bound = atLeast === undefined ? `≤ ${atMost}` : `≥ ${atLeast}`;
  return [
    label,
    `${format(median)} ${unit}`.trim(),
    `${format(lowest)}–${format(highest)}`,
    ratio === undefined ? "" : `${format(ratio)}×`,
    isMet === undefined ? "" : `${bound}${ratio === undefined ? "" : "×"}${isMet ? "" : ", **missed**"}`,
  ];
}
