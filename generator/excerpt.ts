// As much of a schema as one topic needs, for a file that is handed to others. A schema's text also has comments, the
// compiler's flags, paths, servers and other topics.
import { referencesOf } from "./definitions.js";
import type { Schema, TopicModel } from "./model/model.js";
import { withImports } from "./model/scope.js";
import { type Rule, shapeOfSchemas } from "./source/check-shape.js";
import { List, type Node, Scalar } from "./source/nodes.js";
import { readDocument } from "./source/read-document.js";
import { sourceFromText } from "./source/read-text.js";

/** A mapping keeps its order, which an object would not for keys that look like integers. */
type Json = string | Json[] | Map<string, Json>;
type Members = Map<string, Json>;

const SECTIONS = ["types", "enums", "records", "unions", "ring_layouts"];
/** The keys of a transport that say where it is. */
const PLACES = ["name", "path", "sysv", "servers", "stream"];

export interface Excerpt {
  readonly source: string;
  /** By module name, as `parseSchema` takes them. */
  readonly modules: ReadonlyMap<string, string>;
}

export function excerptOf(schema: Schema, topic: TopicModel): Excerpt {
  const shape = shapeOfSchemas();
  const documents = new Map(
    withImports(schema)
      .filter((file) => file === schema || !isReady(file))
      .map((file) => [file, withoutRemarks(readDocument(sourceFromText(file.path, file.text!))!, shape) as Members]),
  );
  const needed = reachedFrom(
    referencesOf(topic).map(({ name }) => name),
    new Map([...documents.values()].flatMap((document) => SECTIONS.flatMap((key) => [...section(document, key)]))),
  );

  const textOf = (file: Schema): string => {
    const document = documents.get(file)!;
    const kept: Members = new Map([...document].filter(([key]) => key === "layoutgen" || key === "endian"));
    kept.set(
      "imports",
      file.imports.map((each) => (isReady(each) ? each.path : `./${each.moduleName}.json`)),
    );
    for (const key of SECTIONS)
      kept.set(key, new Map([...section(document, key)].filter(([name]) => needed.has(name))));
    if (file.topics.includes(topic)) {
      const body = section(section(document, "topics"), topic.name);
      const transport = section(body, topic.transport.kind);
      // A topic on Aeron cannot do without its channel and stream, so those of no real one stand in.
      if (topic.transport.kind === "aeron") transport.set("channel", "aeron:ipc").set("stream", "0");
      else for (const key of PLACES) transport.delete(key);
      kept.set("topics", new Map([[topic.name, body]]));
    }
    return print(kept);
  };
  const imports = [...documents.keys()].filter((file) => file !== schema);
  return { source: textOf(schema), modules: new Map(imports.map((file) => [file.moduleName, textOf(file)])) };
}

const isReady = ({ path }: Schema): boolean => path.startsWith("layoutgen:");

const section = (members: Members, key: string): Members => (members.get(key) as Members | undefined) ?? new Map();

/** The rule tells a `doc` from a field of that name. */
function withoutRemarks(node: Node, rule: Rule | undefined): Json {
  if (node instanceof Scalar) return node.text;
  if (node instanceof List) return node.items.map((item) => withoutRemarks(item, rule?.items));
  const ofNames = rule?.additionalProperties || undefined;
  const entries = [...node.entries].filter(([key]) => ofNames || !(key === "doc" || key.startsWith("x-")));
  return new Map(entries.map(([key, { value }]) => [key, withoutRemarks(value, ofNames ?? rule?.properties?.[key])]));
}

/** The model no longer shows named types and inline records, so this goes by the words in each definition. */
function reachedFrom(names: readonly string[], definitions: Members): Set<string> {
  const wordsIn = (json: Json): string[] =>
    typeof json === "string" ? (json.match(/\w+/g) ?? []) : [...json.values()].flatMap(wordsIn);
  const found = new Set(names);
  for (const name of found) for (const word of wordsIn(definitions.get(name) ?? [])) found.add(word);
  return found;
}

function print(json: Json): string {
  if (typeof json === "string") return JSON.stringify(json);
  if (Array.isArray(json)) return `[${json.map(print).join()}]`;
  return `{${[...json].map(([key, value]) => `${print(key)}:${print(value)}`).join()}}`;
}
