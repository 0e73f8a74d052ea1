// Source names stay as they are where a schema allows them, and are mended where it does not.
import { isFieldName, isTypeName } from "../model/identifiers.js";
import { GENERATED_SUFFIXES } from "../model/namespace.js";

const LONGEST_NAME = 120;

/** `Queue<feed::Tick, 8>` becomes `Queue_Tick_8`, and `(u8, u32)` becomes `tuple_u8_u32`. */
export function identifierFor(text: string): string {
  const words = text
    .slice(0, 8 * LONGEST_NAME)
    .replace(/\b\w+::/g, "")
    .replace(/^\(/, "tuple ")
    .split(/\W+/)
    .filter(Boolean);
  return (
    words
      .join("_")
      .slice(0, LONGEST_NAME)
      .replace(/^(?=\d)/, "_") || "unnamed"
  );
}

/** What two spellings of one name have in common: `order_id` and `OrderId`, or `tick_t` and `Tick`. */
export const foldName = (name: string): string => name.replace(/_t$/, "").replaceAll("_", "").toLowerCase();

/** The names of one record's fields, or of one enum's values. */
export class Names {
  protected readonly taken = new Set<string>();
  readonly #counts = new Map<string, number>();

  protected isAllowed(name: string): boolean {
    return isFieldName(name);
  }

  protected isFree(name: string): boolean {
    return !this.taken.has(name);
  }

  /** Takes the first of the wishes that is free, or else the first with a number. */
  take(...wishes: readonly [string, ...string[]]): string {
    const names = wishes.map(identifierFor).map((name) => (this.isAllowed(name) ? name : `${name}_`));
    const first = names[0]!;
    let name = names.find((wish) => this.isFree(wish));
    while (name === undefined || !this.isFree(name)) {
      this.#counts.set(first, (this.#counts.get(first) ?? 1) + 1);
      name = `${first}_${this.#counts.get(first)}`;
    }
    this.taken.add(name);
    return name;
  }
}

/** The names of a file's definitions, which must also keep clear of those that generated code derives from them. */
export class TypeNames extends Names {
  readonly #prefix: string;

  constructor(prefix: string) {
    super();
    this.#prefix = prefix;
  }

  override take(...[first, ...others]: readonly [string, ...string[]]): string {
    const prefixed = (wish: string): string => this.#prefix + identifierFor(wish);
    return super.take(prefixed(first), ...others.map(prefixed));
  }

  /** A name that is made from one which already has the prefix. */
  takeAfter(name: string, suffix: string): string {
    return super.take(name + suffix);
  }

  protected override isAllowed(name: string): boolean {
    return isTypeName(name);
  }

  protected override isFree(name: string): boolean {
    const clashes = (suffix: string): boolean =>
      this.taken.has(name + suffix) || (name.endsWith(suffix) && this.taken.has(name.slice(0, -suffix.length)));
    return !this.taken.has(name) && !GENERATED_SUFFIXES.some(clashes);
  }
}
