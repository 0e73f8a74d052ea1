// Says where two canonical schemas part. One of them came from a ring, so it may be anything.

type Members = Record<string, unknown>;

/** The limit on a schema file. */
export const LONGEST_SCHEMA = 4 * 2 ** 20;
const LONGEST_QUOTE = 120;

const isMembers = (value: unknown): value is Members => typeof value === "object" && value !== null;
const member = (value: unknown, key: string): unknown =>
  isMembers(value) && Object.hasOwn(value, key) ? value[key] : undefined;
const keysOf = (...values: unknown[]): Set<string> =>
  new Set(values.flatMap((value) => (isMembers(value) ? Object.keys(value) : [])));

function printable(text: string): string {
  const shown = text.length > LONGEST_QUOTE ? `${text.slice(0, LONGEST_QUOTE)}...` : text;
  return shown.replace(/[^ -~]/g, "?");
}

function* differences(ours: unknown, theirs: unknown): Generator<[name: string, ours: unknown, theirs: unknown]> {
  yield ["the payload", member(ours, "x-payload"), member(theirs, "x-payload")];
  for (const [section, list] of Object.entries({ records: "fields", enums: "values", unions: "cases" })) {
    const sections = [ours, theirs].map((schema) => member(schema, section));
    // A type that only one side has shows as a difference in the field or case that uses it.
    for (const type of keysOf(sections[0])) {
      const [mine, other] = sections.map((types) => member(types, type));
      if (other === undefined) continue;
      const lists = [member(mine, list), member(other, list)];
      for (const key of keysOf(...lists)) yield [`${type}.${key}`, member(lists[0], key), member(lists[1], key)];
      for (const key of keysOf(mine, other)) yield [`the ${key} of ${type}`, member(mine, key), member(other, key)];
    }
  }
}

export function firstDifference(schema: string, stored: Uint8Array): string {
  if (stored.length > LONGEST_SCHEMA)
    return `the schema that it carries is ${stored.length} bytes long, and is another`;
  try {
    for (const [name, ...sides] of differences(JSON.parse(schema), JSON.parse(Buffer.from(stored).toString()))) {
      const [ours, theirs] = sides.map((side) => JSON.stringify(side) ?? "absent") as [string, string];
      if (ours !== theirs) return `expected ${printable(name)} to be ${printable(ours)}, found ${printable(theirs)}`;
    }
  } catch {
    // It is no JSON, or is nested too deeply to print.
  }
  return "the schema that it carries is damaged";
}
