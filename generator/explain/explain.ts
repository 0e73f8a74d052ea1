import { checkOptions } from "../common/failure.js";
import { printable } from "../common/printable.js";
import { definitionsOf, findDefinition, withReferences } from "../definitions.js";
import { loadAll, type LoadOptions, type SchemaSource } from "../load-schema.js";
import { flatten } from "../model/scope.js";
import type { Warning } from "../schema-error.js";
import { explainDefinition } from "./explain-definition.js";
import type { Explanation } from "./explanation.js";
import { outline } from "./outline.js";
import { toSvg } from "./svg.js";
import { toText } from "./text.js";

/** What `explain` takes. */
export interface ExplainOptions extends LoadOptions {
  /** Only this definition, and after it those that it refers to. */
  readonly name?: string | undefined;
}

/** What `explain` gives. `toText` is what the command prints, and `toSvg` a diagram. */
export interface Explained {
  readonly definitions: readonly Explanation[];
  readonly warnings: readonly Warning[];
  toText(): string;
  toSvg(): string;
}

/** Says where every byte of a schema's records and rings lies. */
export function explain(source: SchemaSource, options: ExplainOptions = {}): Explained {
  checkOptions("explain", options, ["name", "strict"]);
  const { schemas, warnings } = loadAll([source], { ...options, assuming: true });
  const schema = schemas[0]!;
  const own = definitionsOf(schema);
  const all = own.length > 0 ? own : definitionsOf(flatten(schema));
  const shown = options.name === undefined ? all : withReferences([findDefinition(schema, options.name)]);
  const definitions = Array.from(shown, explainDefinition);
  const drawn = (draw: typeof toText) => (): string =>
    draw(definitions.map(outline))
      .map((line) => `${printable(line)}\n`)
      .join("");
  return { definitions, warnings, toText: drawn(toText), toSvg: drawn(toSvg) };
}
