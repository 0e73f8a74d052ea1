// Compares a schema with the real types. What it could not compare is a difference, unless something else was asked for.
import type { Schema } from "../model/model.js";
import { SchemaLoader } from "../model/schema-loader.js";
import { flatten } from "../model/scope.js";
import { checkRing } from "./check-ring.js";
import { compareWithSource, type Verdict } from "./compare.js";
import { type Call, callsIn } from "./heading.js";
import { ImportError } from "./import-error.js";
import { importFile, withFile } from "./importer.js";
import { identifierFor } from "./names.js";
import { withoutKeyword } from "./native/program.js";
import { type CheckOptions, checkOptions, type Choices } from "./options.js";

/** What `checkSchema` found. */
export interface Checked {
  /** The schema agrees with the source if there are none. */
  readonly differences: readonly string[];
  /** What was compared, as in "3 types". */
  readonly compared: readonly string[];
  /** The records, layouts and regions that were left out, because others were named. */
  readonly notCompared: readonly string[];
  readonly warnings: readonly string[];
}

const names = (definitions: readonly { name: string }[]): string[] => definitions.map(({ name }) => name);

const isChosen = ({ types = [], ring, region }: Choices): boolean => types.length > 0 || (ring ?? region) !== undefined;

/** A ring that was observed is compared only by running its code again, so without that its heading gives its types. */
function choicesOf({ choices, wasObserved }: Call): Choices {
  for (const name of [...choices.types!, choices.ring, choices.payload, choices.region]) {
    // These are pasted into a source file.
    if (name === undefined || /^[\w\s:<>,.*&[\]()-]+$/.test(name)) continue;
    throw new ImportError(`the schema's heading has ${JSON.stringify(name)} for a type; name the types with --type`);
  }
  return wasObserved ? { types: choices.types, bytes: choices.bytes, prefix: choices.prefix } : choices;
}

async function compare(schema: Schema, file: string, request: CheckOptions, warnings: Set<string>): Promise<Verdict> {
  if (request.push !== undefined) return withFile(file, request, () => checkRing(schema, file, request));
  const { types = [], prefix = "" } = request;
  const imported = await importFile(file, request, schema);
  for (const warning of imported.warnings) warnings.add(warning);
  return compareWithSource(
    schema,
    imported.schema,
    types.map((name) => prefix + identifierFor(withoutKeyword(name))),
  );
}

/** Throws as `importSchema` does. The owner's code runs only if `options` gives it. */
export async function checkSchema(path: string, file: string, options: CheckOptions = {}): Promise<Checked> {
  checkOptions(options);
  const own = new SchemaLoader({ assuming: true }).fromDisk(path);
  const schema: Schema = flatten(own);
  const calls = callsIn(own.text!);
  const isNarrowed = isChosen(options);
  const requests =
    isNarrowed || calls.length === 0 ? [options] : calls.map((call) => ({ ...options, ...choicesOf(call) }));
  const differences = new Set<string>();
  const warnings = new Set<string>();
  const reached = new Set<object>();
  const compared: string[] = [];

  const flags = calls.find((call) => call.flags !== "")?.flags;
  if (flags && !options.flags?.length) {
    differences.add(`${path} was imported with compiler flags, and none are given: ${flags}`);
  }
  for (const request of requests) {
    const verdict = await compare(schema, file, request, warnings);
    for (const { subject, message } of verdict.differences) differences.add(`${subject} ${message}`);
    for (const definition of verdict.reached) reached.add(definition);
  }

  const isLeft = (definition: object): boolean => !reached.has(definition);
  const layouts = own.layouts.filter((layout) => !isLeft(layout));
  compared.push(
    ...names(layouts).map((name) => (options.push === undefined ? `the places of ${name}` : `a trial of ${name}`)),
    ...names(own.regions.filter((it) => !isLeft(it))),
  );
  const typeCount = [...schema.records, ...schema.enums].filter((type) => !isLeft(type)).length;
  if (typeCount > 0 || compared.length === 0) compared.push(`${typeCount} type${typeCount === 1 ? "" : "s"}`);
  // A ring's record header is often no struct of its own in the source.
  const records = own.records.filter(
    (it) => isLeft(it) && !own.layouts.some(({ recordHeader }) => recordHeader === it),
  );
  if (!requests.some(isChosen)) {
    // With nothing named, every record is meant, so one that has left the source must not pass.
    for (const { name } of records)
      differences.add(`${name} is not in the source; to check only some records, name them with --type`);
    if (reached.size === 0 && differences.size === 0)
      differences.add("the schema and the source have no type in common");
  }
  for (const { name } of isNarrowed ? [] : own.layouts.filter(isLeft)) {
    differences.add(`${name} was not compared; give --ring with --push or its cursors, or to check only types, --type`);
  }
  for (const { name, assumed } of own.layouts) {
    if (assumed) differences.add(`${name} still has assumed: [${assumed.join(", ")}], and a guess cannot agree`);
  }
  const notCompared = names([...records, ...own.layouts.filter(isLeft), ...own.regions.filter(isLeft)]);
  return { differences: [...differences], compared, notCompared, warnings: [...warnings] };
}
