// Checks a document against the published JSON Schema, and says what ajv found in the schema language's own terms.
import { readFileSync } from "node:fs";
import { Ajv, type ErrorObject, type ValidateFunction } from "ajv";
import { packageFile } from "../package-file.js";
import { notAnInteger } from "./integers.js";
import { List, Mapping, Scalar, type Node } from "./nodes.js";
import { complain } from "./refusal.js";
import { didYouMean, nearest } from "./suggest.js";
import { alternatives, quote } from "./wording.js";

export interface Rule {
  readonly $ref?: string;
  readonly title?: string;
  readonly type?: string | string[];
  readonly pattern?: string;
  readonly examples?: string[];
  readonly properties?: Record<string, Rule>;
  readonly additionalProperties?: Rule | false;
  readonly items?: Rule;
}

type JsonSchema = Rule & { readonly definitions: Record<string, Rule> };

const OPTIONS = {
  allowUnionTypes: true,
  messages: false,
  meta: false,
  validateSchema: false,
  code: { optimize: false },
};

let sections: { readonly ajv: Ajv; readonly rules: Record<string, Rule> } | undefined;
let validator: ValidateFunction | undefined;

const readJsonSchema = (): JsonSchema =>
  JSON.parse(readFileSync(packageFile("schemas/layoutgen.schema.json"), "utf8")) as JsonSchema;

/** Compiling is most of the time that a schema takes to load, so this compiles only the rules that the document uses. */
function isSound(document: unknown): boolean {
  if (!sections) {
    const { definitions, properties = {} } = readJsonSchema();
    const ajv = new Ajv({ ...OPTIONS, inlineRefs: false }).addSchema({ definitions, $defs: properties }, "schema");
    sections = { ajv, rules: properties };
  }
  const { ajv, rules } = sections;
  if (typeof document !== "object" || document === null || Array.isArray(document)) return false;
  return Object.entries(document).every(
    ([key, value]) =>
      key.startsWith("x-") || (Object.hasOwn(rules, key) && ajv.getSchema(`schema#/$defs/${key}`)!(value) === true),
  );
}

/** The JSON Schema with its references written out. */
export function shapeOfSchemas(): Rule {
  const { definitions, ...root } = readJsonSchema();
  const resolve = (rule: Rule): Rule => {
    const [, , name, , key] = rule.$ref?.split("/") ?? [];
    if (name === undefined) return rule;
    return resolve(key === undefined ? definitions[name]! : definitions[name]!.properties![key]!);
  };
  return JSON.parse(JSON.stringify(root, (_, rule: Rule) => resolve(rule))) as Rule;
}

/** ajv copies its list of errors at each `$ref` that fails, which is quadratic, so it is given none. */
function compile(): ValidateFunction {
  return new Ajv({ ...OPTIONS, allErrors: true, verbose: true }).compile(shapeOfSchemas());
}

function plainData(node: Node): unknown {
  if (node instanceof Scalar) return node.blank ? null : node.text;
  if (node instanceof List) return node.items.map(plainData);
  const data = Object.create(null) as Record<string, unknown>;
  for (const [name, { value }] of node.entries) data[name] = plainData(value);
  return data;
}

/** The node that a JSON pointer names, and what to call it. */
function follow(root: Node, pointer: string): { node: Node; label: string } {
  let node = root;
  let label = "the schema";
  for (const step of pointer.split("/").slice(1)) {
    const key = step.replaceAll("~1", "/").replaceAll("~0", "~");
    label = node instanceof List ? `an item of ${label}` : quote(key);
    node = node instanceof List ? node.items[Number(key)]! : (node as Mapping).entries.get(key)!.value;
  }
  return { node, label };
}

function expectation({ title, type, pattern, examples }: Rule): string {
  if (type === "object") return "a mapping";
  if (type === "array") return "a list";
  return title ?? (pattern && examples ? alternatives(examples) : "a single value");
}

function wrongValue(node: Node, label: string, rule: Rule): string {
  const expected = expectation(rule);
  if (!(node instanceof Scalar))
    return `${label} must be ${expected}, not a ${node instanceof List ? "list" : "mapping"}`;
  if (node.blank) return `${label} has no value; expected ${expected}`;
  if (expected === "an integer") return notAnInteger(node.text);
  const fix = rule.type === "array" ? "; put it in [ ]" : didYouMean(node, rule.examples ?? []);
  return `${label} must be ${expected}, not ${quote(node.text)}${fix}`;
}

function complainOfKey(mapping: Mapping, label: string, key: string, rule: Rule): void {
  const known = Object.keys(rule.properties!);
  const absent = known.filter((name) => !mapping.entries.has(name));
  const meant = nearest(key, absent);
  if (meant === undefined) mapping.incomplete = true;
  else (mapping.misspelt ??= new Set()).add(meant);
  let fix = didYouMean(mapping.entries.get(key)!.key, absent, `${label} takes ${alternatives(known)}`);
  if (/^\w+:\S/.test(key)) fix = "; YAML needs a space after the colon";
  complain(mapping.keySpan(key), `unknown key ${quote(key)}${fix}`);
}

/** Reports what has the wrong shape, and marks it so that later checks pass over it. */
export function checkShape(root: Node): void {
  const document = plainData(root);
  if (isSound(document) || (validator ??= compile())(document)) return;
  const errors = validator.errors!;
  validator.errors = null;
  // A key that is misspelt is not also missing, so missing ones come last.
  const isMissing = (error: ErrorObject): number => Number(error.keyword === "required");
  for (const error of errors.sort((a, b) => isMissing(a) - isMissing(b))) {
    const { node, label } = follow(root, error.instancePath);
    const rule = error.parentSchema as Rule;
    const { additionalProperty, missingProperty } = error.params as Record<string, string | undefined>;
    if (node.faulty) continue;
    if (node instanceof Mapping && additionalProperty !== undefined) {
      complainOfKey(node, label, additionalProperty, rule);
    } else if (node instanceof Mapping && missingProperty !== undefined) {
      if (!node.misspelt?.has(missingProperty)) complain(node, `${label} needs the key "${missingProperty}"`);
    } else {
      complain(node, wrongValue(node, label, rule));
      node.faulty = true;
    }
  }
}
