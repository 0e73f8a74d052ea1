// A YAML document with positions, its aliases and merges resolved. An alias is the very node that it names.
import { giveUp } from "./refusal.js";
import type { SourceFile, Span } from "./source-file.js";

export type Node = Scalar | List | Mapping;

abstract class Located implements Span {
  readonly file: SourceFile;
  readonly start: number;
  readonly end: number;
  /** Its fault is recorded, so whatever reads it gives up. */
  faulty = false;

  constructor({ file, start, end }: Span) {
    this.file = file;
    this.start = start;
    this.end = end;
  }
}

export class Scalar extends Located {
  /** As typed, whatever YAML would make of it. */
  readonly text: string;
  /** Nothing was typed, not even quotes. */
  readonly blank: boolean;

  constructor(span: Span, text: string, blank = false) {
    super(span);
    this.text = text;
    this.blank = blank;
  }

  /** For an option word, whose letter case does not matter. */
  get word(): string {
    return this.text.toLowerCase();
  }

  /** A piece of the text without the spaces around it, at its own position unless escapes hide that. */
  part(from: number, to = this.text.length): Scalar {
    const piece = this.text.slice(from, to);
    const text = piece.trim();
    const quotes = (this.end - this.start - this.text.length) / 2;
    if (quotes !== 0 && quotes !== 1) return new Scalar(this, text);
    const start = this.start + quotes + from + piece.indexOf(text);
    return new Scalar(this.file.span(start, start + text.length), text);
  }
}

export class List extends Located {
  readonly items: Node[] = [];
}

export interface Entry {
  readonly key: Scalar;
  readonly value: Node;
}

export const asScalar = (node: Node): Scalar => (node instanceof Scalar && !node.faulty ? node : giveUp());
const asList = (node: Node): List => (node instanceof List && !node.faulty ? node : giveUp());
export const asMapping = (node: Node): Mapping => (node instanceof Mapping && !node.faulty ? node : giveUp());

/**
 * Its position is that of the key that it stands under. It is read after its shape has been checked, so a value of the
 * wrong shape, or a missing one that is required, is already reported.
 */
export class Mapping extends Located {
  readonly entries = new Map<string, Entry>();
  /** Keys that it seems to have under a wrong spelling. Their absence proves nothing. */
  misspelt: Set<string> | undefined;
  /** An entry was dropped or has an unknown key, so anything may be missing from it. */
  incomplete = false;

  get(key: string): Node | undefined {
    return this.entries.get(key)?.value ?? (this.misspelt?.has(key) ? giveUp() : undefined);
  }

  has(key: string): boolean {
    return this.get(key) !== undefined;
  }

  /** Where to point for a fault of that key: at the key, or at this mapping if it is absent. */
  keySpan(key: string): Span {
    return this.entries.get(key)?.key ?? this;
  }

  /** The same for a fault of its value. */
  valueSpan(key: string): Span {
    return this.entries.get(key)?.value ?? this;
  }

  scalar(key: string): Scalar | undefined {
    const node = this.get(key);
    return node && asScalar(node);
  }

  mapping(key: string): Mapping | undefined {
    const node = this.get(key);
    return node && asMapping(node);
  }

  /** The items of a list, or none if it is absent. */
  items(key: string): Node[] {
    const node = this.get(key);
    return node ? asList(node).items : [];
  }

  /** The entries of a mapping whose keys are the user's names, or none if it is absent. */
  members(key: string): Entry[] {
    return [...(this.mapping(key)?.entries.values() ?? [])];
  }

  /** One of the words that the JSON Schema lists for that key. */
  word<Word extends string>(key: string): Word | undefined {
    return this.scalar(key)?.word as Word | undefined;
  }

  flag(key: string): boolean {
    return this.word(key) === "true";
  }

  requiredScalar(key: string): Scalar {
    return this.scalar(key) ?? giveUp();
  }

  requiredMapping(key: string): Mapping {
    return this.mapping(key) ?? giveUp();
  }
}
