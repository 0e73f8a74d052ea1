// A schema that is being put together, and the YAML that it becomes.
import { Document, Pair, Scalar, YAMLMap, YAMLSeq } from "yaml";
import { printable } from "../source/wording.js";
import { TypeNames } from "./names.js";

/** Keys of the language. Those that are `undefined` are left out. */
export interface Keys {
  readonly [key: string]: Value | undefined;
}

/** A `Map` has keys that the source chose. */
export type Value =
  string | number | bigint | boolean | null | Keys | readonly string[] | Map<string | bigint, Value> | Commented;

export class Commented {
  readonly value: Value;
  readonly lines: readonly string[];

  constructor(value: Value, lines: readonly string[]) {
    this.value = value;
    this.lines = lines;
  }
}

export const commented = (value: Value, ...lines: readonly string[]): Value =>
  lines.length === 0 ? value : new Commented(value, lines);

/** A field in its short form if it has only a repr. */
export const field = (keys: Keys): Value =>
  Object.entries(keys).every(([key, value]) => key === "repr" || value === undefined) ? keys.repr! : keys;

const SECTIONS = ["types", "enums", "records", "unions", "ring_layouts", "topics", "regions"] as const;
const LINE_WIDTH = 120;

const isList = (value: Value): value is readonly string[] => Array.isArray(value);

function entriesOf(value: Keys | Map<string | bigint, Value>): [string | bigint, Value][] {
  const entries = value instanceof Map ? [...value] : Object.entries(value);
  return entries.filter((entry): entry is [string | bigint, Value] => entry[1] !== undefined);
}

/** The most columns that a value takes on one line, which is too many if it should not be on one. */
function widthOf(value: Value): number {
  if (value instanceof Commented) return Infinity;
  if (typeof value !== "object" || value === null || isList(value)) return JSON.stringify(String(value)).length;
  return entriesOf(value).reduce(
    (sum, [key, item]) => (key === "fields" ? Infinity : sum + String(key).length + widthOf(item) + 4),
    2,
  );
}

const commentText = (lines: readonly string[]): string => lines.map((line) => ` ${printable(line)}`).join("\n");

function toPair(name: string | bigint, item: Value, depth: number): Pair<Scalar> {
  const [value, lines] = item instanceof Commented ? [item.value, item.lines] : [item, []];
  const key = new Scalar(name);
  const width = 2 * depth + String(name).length + 2 + widthOf(value);
  let node;
  if (isList(value)) {
    node = new YAMLSeq();
    node.items = value.map((item) => new Scalar(item));
    node.flow = true;
  } else if (typeof value === "object" && value !== null && !(value instanceof Commented)) {
    node = new YAMLMap();
    node.items = entriesOf(value).map(([innerName, inner]) => toPair(innerName, inner, depth + 1));
    node.flow = depth > 0 && width <= LINE_WIDTH;
    for (const [index, { key }] of (node.items as Pair<Scalar>[]).entries()) {
      key.spaceBefore = depth === 0 && index > 0 && name === "records";
    }
  } else node = new Scalar(value);
  if (lines.length === 1 && width + lines[0]!.length + 3 <= LINE_WIDTH) node.comment = commentText(lines);
  else if (lines.length > 0) key.commentBefore = commentText(lines);
  return new Pair(key, node);
}

export class Draft {
  readonly names: TypeNames;
  readonly warnings = new Set<string>();
  readonly bigEndian: boolean;
  readonly #sections = new Map(SECTIONS.map((section) => [section, new Map<string, Value>()]));

  constructor(bigEndian: boolean, prefix = "") {
    this.names = new TypeNames(prefix);
    this.bigEndian = bigEndian;
  }

  define(section: (typeof SECTIONS)[number], name: string, value: Value): void {
    this.#sections.get(section)!.set(name, value);
  }

  /** `heading` is the lines of the comment at the top. */
  toYaml(heading: readonly string[]): string {
    const root = new YAMLMap<Scalar>();
    root.items.push(toPair("layoutgen", 1, 0));
    if (this.bigEndian) root.items.push(toPair("endian", "big", 0));
    for (const [section, definitions] of this.#sections) {
      if (definitions.size === 0) continue;
      root.items.push(toPair(section, definitions, 0));
      root.items.at(-1)!.key.spaceBefore = true;
    }
    root.items[0]!.key.commentBefore = commentText(heading);
    return new Document(root).toString({ lineWidth: 0, blockQuote: false });
  }
}
