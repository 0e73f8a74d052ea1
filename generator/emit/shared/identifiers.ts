/** The names of one scope. One that is reserved or taken gains underscores at its end until it is neither. */
export class Identifiers {
  readonly #taken = new Set<string>();
  readonly #isReserved: (name: string) => boolean;

  constructor(isReserved: (name: string) => boolean) {
    this.#isReserved = isReserved;
  }

  has(name: string): boolean {
    return this.#taken.has(name);
  }

  claim(name: string): string {
    while (!this.#isFree(name)) name += "_";
    this.#taken.add(name);
    return name;
  }

  /** Names that need no change keep their spelling, wherever they are in the list. */
  claimAll<Item>(items: readonly Item[], nameOf: (item: Item) => string): Map<Item, string> {
    const names = new Map<Item, string>();
    for (const item of items) if (this.#isFree(nameOf(item))) names.set(item, this.claim(nameOf(item)));
    for (const item of items) if (!names.has(item)) names.set(item, this.claim(nameOf(item)));
    return names;
  }

  #isFree(name: string): boolean {
    return !this.#taken.has(name) && !this.#isReserved(name);
  }
}

export const wordsOf = (text: string): ReadonlySet<string> => new Set(text.trim().split(/\s+/));
