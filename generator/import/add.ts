// Adds one schema's definitions to another's text. They are spliced in, so every byte that was there stays.
import { isMap, type Pair, parseDocument, type ParsedNode, type YAMLMap } from "yaml";
import type { Schema } from "../model/model.js";
import { flatten } from "../model/scope.js";
import { differencesOfNamesakes } from "./compare.js";
import { ImportError } from "./import-error.js";

type Entry = Pair<ParsedNode, ParsedNode | null>;

const TYPE_SECTIONS = ["types", "enums", "records", "unions"];

const entriesOf = (node: unknown): Entry[] => (isMap(node) ? (node as YAMLMap.Parsed).items : []);
const nameOf = ({ key }: Entry): string => String(key.toJSON());
const sectionsOf = (text: string): Entry[] => entriesOf(parseDocument(text).contents);
const lineStart = (text: string, at: number): number => text.lastIndexOf("\n", at - 1) + 1;

/** Where the line ends that holds the last of an entry's value. */
function endOf(text: string, entry: Entry): number {
  const last = isMap(entry.value) && !entry.value.flow ? entriesOf(entry.value).at(-1) : undefined;
  if (last) return endOf(text, last);
  const end = text.indexOf("\n", (entry.value ?? entry.key).range[1] - 1);
  return end < 0 ? text.length : end + 1;
}

/** The lines of each definition in a section of an imported schema, with the comments before them. */
function definitionsIn(text: string, section: Entry): { entry: Entry; lines: string }[] {
  let start = text.indexOf("\n", section.key.range[1]) + 1;
  return entriesOf(section.value).map((entry) => ({ entry, lines: text.slice(start, (start = endOf(text, entry))) }));
}

function withDefinitions(text: string, name: string, lines: string, path: string): string {
  const section = sectionsOf(text).find((entry) => nameOf(entry) === name);
  if (!section) return `${text}\n${name}:\n${lines.replace(/^\n/, "")}`;
  const [first] = entriesOf(section.value);
  if (!first || (section.value as YAMLMap).flow) {
    throw new ImportError(
      `${path} has ${name} in braces or empty; write each on a line of its own, to add to them`,
      "OUTPUT_EXISTS",
    );
  }
  const indent = " ".repeat(first.key.range[0] - lineStart(text, first.key.range[0]));
  const at = endOf(text, section);
  return text.slice(0, at) + lines.replace(/^ {2}/gm, indent) + text.slice(at);
}

/** A type that both have stays as `present` has it, if the two agree in their bytes. */
export function withAdded(present: Schema, text: string, added: Schema, heading: string): string {
  const { path } = present;
  const refuse = (what: string, fix: string): never => {
    throw new ImportError(`${path} already has ${what}; ${fix}`, "OUTPUT_EXISTS");
  };
  const [difference] = differencesOfNamesakes(flatten(present), added);
  if (difference)
    refuse(`another ${difference.subject}, which ${difference.message}`, "keep the two apart with --prefix");
  const all = flatten(present);
  const known = new Set([...all.enums, ...all.records, ...all.unions].map(({ name }) => name));
  const own = new Map(sectionsOf(text).flatMap(({ value }) => entriesOf(value).map((entry) => [nameOf(entry), entry])));
  const spell = ({ value }: Entry): string => JSON.stringify(value);

  let result = text.endsWith("\n") ? text : `${text}\n`;
  for (const section of sectionsOf(added.text!)) {
    const fresh = definitionsIn(added.text!, section).filter(({ entry }) => {
      const namesake = own.get(nameOf(entry));
      if (TYPE_SECTIONS.includes(nameOf(section))) return !namesake && !known.has(nameOf(entry));
      if (namesake && spell(namesake) !== spell(entry))
        refuse(`another ${nameOf(entry)}`, "name this one with --topic or --prefix");
      return !namesake;
    });
    if (fresh.length > 0)
      result = withDefinitions(result, nameOf(section), fresh.map(({ lines }) => lines).join(""), path);
  }
  if (result.includes(`${heading}\n`)) return result;
  const [headings] = /^(# Imported with: .*\n)*/.exec(result)!;
  return `${headings}${heading}\n${result.slice(headings.length)}`;
}
