// What a record is told by the records around it.
import { LayoutError } from "./layout-error.js";

/**
 * The values that it names with `outer.`. `$origin` is where the outermost record starts, and for writers `$block` is
 * the length of a block that is shorter than the record's.
 */
export interface Around {
  readonly $origin?: number | undefined;
  readonly $block?: number | undefined;
  readonly [name: string]: number | undefined;
}

export function refuseAlone(record: string, name: string): never {
  const message = `${record} takes ${name} from a record around it, so it cannot be read or written on its own`;
  throw new LayoutError("UNSUPPORTED", message);
}

/** The same for code that counts from `at`, as that which measures a value does. */
export const shifted = (around: Around | undefined, at: number): Around | undefined =>
  around?.$origin === undefined ? around : { ...around, $origin: around.$origin - at };

/** What an input gives for an integer, a bool or a char. */
export function givenNumber(given: unknown): number | undefined {
  if (typeof given === "string") return given.charCodeAt(0);
  return ["number", "bigint", "boolean"].includes(typeof given) ? Number(given) : undefined;
}
