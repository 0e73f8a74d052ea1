import { closest, distance } from "fastest-levenshtein";

/** "1 byte", "4,096 bytes". */
export function count(amount: number | bigint, noun: string): string {
  return `${amount.toLocaleString("en-US")} ${noun}${Number(amount) === 1 ? "" : "s"}`;
}

/** The name that `typed` is probably a slip for. */
export function likelyMeant(typed: string, names: readonly string[]): string | undefined {
  if (names.length === 0) return undefined;
  const folded = names.map((name) => name.toLowerCase());
  const nearest = closest(typed.toLowerCase(), folded);
  const near = distance(typed.toLowerCase(), nearest) <= Math.max(2, nearest.length / 3);
  return near ? names[folded.indexOf(nearest)] : undefined;
}
