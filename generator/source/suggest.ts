import { distance } from "fastest-levenshtein";
import { quote } from "./wording.js";

// Every error may ask for a suggestion, so each search is bounded.
const MOST_CANDIDATES = 2000;
const LONGEST_WORD = 64;

const fold = (word: string): string => word.toLowerCase().replace(/[-_ ]/g, "");
const letters = (word: string): string => [...word].sort().join("");

/** The candidate that `typed` is most likely a slip for, if any is near enough. */
export function nearest(typed: string, candidates: Iterable<string>): string | undefined {
  if (typed.length > LONGEST_WORD) return undefined;
  const word = fold(typed);
  let best: string | undefined;
  let bestDistance = Math.floor(word.length / 3) + 1;
  let tried = 0;
  for (const candidate of candidates) {
    if (++tried > MOST_CANDIDATES) break;
    if (candidate === typed || candidate.length > LONGEST_WORD) continue;
    const other = fold(candidate);
    let edits = distance(word, other);
    // Two swapped letters are one slip.
    if (edits === 2 && word.length === other.length && letters(word) === letters(other)) edits = 1;
    if (edits < bestDistance) [best, bestDistance] = [candidate, edits];
  }
  return best;
}

/** The end of a message: the likely fix if there is one, or else the hint. */
export function didYouMean(typed: string, candidates: Iterable<string>, hint?: string): string {
  const guess = nearest(typed, candidates);
  if (guess !== undefined) return `; did you mean ${quote(guess)}?`;
  return hint === undefined ? "" : `; ${hint}`;
}
