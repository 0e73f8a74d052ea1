// What holds for the tools that describe a schema, over random schemas with every key.
import { readFileSync } from "node:fs";
import { Ajv } from "ajv";
import fc from "fast-check";
import { expect, test } from "vitest";
import { compareSchemas } from "../../dist/generator/diff/compare-schemas.js";
import { explainDefinition } from "../../dist/generator/explain/explain-definition.js";
import { outline } from "../../dist/generator/explain/outline.js";
import { toSvg } from "../../dist/generator/explain/svg.js";
import { toText } from "../../dist/generator/explain/text.js";
import { excerptOf } from "../../dist/generator/excerpt.js";
import { parseSchema } from "../../dist/generator/load-schema.js";
import { canonicalSchema } from "../../dist/generator/model/canonical-schema.js";
import { SchemaError } from "../../dist/generator/schema-error.js";
import { randomSample, randomSchema, standaloneTypes } from "../support/random-schema.js";
import { SCALE, SEED } from "../support/scale.js";
import { projectPath } from "../support/scratch.js";
import { parse } from "./support.js";

const sample = (arbitrary, numRuns) => fc.sample(arbitrary, { seed: SEED, numRuns });
const texts = sample(randomSchema(), 25 * SCALE);
const jsonSchema = JSON.parse(readFileSync(projectPath("schemas/layoutgen.schema.json"), "utf8"));

/** Every `[holder, key]` of a JSON value, at any depth. */
const placesIn = (holder) =>
  Object.entries(holder).flatMap(([key, value]) => [
    [holder, key],
    ...(typeof value === "object" ? placesIn(value) : []),
  ]);

test("the random schemas use every key of records, fields and unions", () => {
  const schemas = fc.sample(randomSchema(), { seed: 1, numRuns: 200 }).map((text) => JSON.parse(text));
  const used = new Set(placesIn(schemas).map(([, key]) => key));
  const keys = ["record", "field", "union"].flatMap((kind) => Object.keys(jsonSchema.definitions[kind].properties));
  // These change no byte, or mean nothing in a random place.
  expect([...new Set(keys.filter((key) => !used.has(key)))].sort()).toEqual(["atomic", "doc", "fill", "length"]);
});

test("an editor that validates with the JSON Schema accepts them as they are", () => {
  const validate = new Ajv({ allowUnionTypes: true }).compile(jsonSchema);
  for (const text of texts) expect(validate(JSON.parse(text)) || validate.errors).toBe(true);
});

test("a canonical form is a schema with the same form and the same bytes", () => {
  for (const model of texts.flatMap((text) => standaloneTypes(parse(text)).slice(-3))) {
    const form = canonicalSchema(model);
    const again = parse(form).compounds.find(({ name }) => name === model.name);
    expect(canonicalSchema(again)).toBe(form);
    expect(again.size).toBe(model.size);
  }
});

test("a recording's excerpt of a schema describes its payload as the whole does", () => {
  for (const text of texts) {
    const { name } = standaloneTypes(parse(text)).at(-1);
    const withTopic = `${text.slice(0, text.lastIndexOf("}"))},"topics":{"Topic":{"payload":"${name}","unix":{}}}}`;
    const whole = parseSchema(withTopic, "the whole", { stored: true });
    const { source, modules } = excerptOf(whole, whole.topics[0]);
    const [{ payload }] = parseSchema(source, "the excerpt", { modules }).topics;
    expect(payload).toEqual(whole.topics[0].payload);
  }
});

test("explain names every field, and its bounds hold for real records", () => {
  for (const { enums, compounds } of texts.map(parse)) {
    const outlines = [...enums, ...compounds].map((model) => outline(explainDefinition(model)));
    const [table, diagram] = [toText(outlines).join("\n"), toSvg(outlines).join("\n")];
    expect(table + diagram).not.toMatch(/undefined|NaN bytes|\[object|="(NaN|-)/);
    for (const model of compounds.filter(({ kind }) => kind === "record")) {
      const names = [...model.fields, ...model.constants, ...model.tail].map(({ name }) => name);
      expect(names.filter((name) => !table.includes(` ${name} `) || !diagram.includes(`>${name}`))).toEqual([]);
      if (model.needs.length > 0) continue;
      const { size, bounds = { min: size, max: size } } = explainDefinition(model);
      const { length } = sample(randomSample(model), 1)[0].bytes;
      expect(length >= bounds.min && length <= (bounds.max ?? Infinity), model.name).toBe(true);
    }
  }
});

test("diff finds nothing in the same schema, and no break once every field is renamed", () => {
  for (const text of texts) {
    expect(compareSchemas(parse(text), parse(text))).toEqual([]);
    // Fields that share their bytes cannot be told apart by them.
    if (/"union"|"overlaps"/.test(text)) continue;
    const renamed = parse(
      text.replace(/\b[bcfhkntv]\d\d+\b/g, (name) => (/^f(16|32|64)$/.test(name) ? name : `${name}x`)),
    );
    expect(compareSchemas(parse(text), renamed).filter(({ breaking }) => breaking)).toEqual([]);
  }
});

function parseUnlessRefused(text) {
  try {
    return parse(text);
  } catch (error) {
    if (!(error instanceof SchemaError)) throw error;
  }
}

test("diff reports every dropped key that changes a canonical form", () => {
  // A C union of one field has the bytes of any record of that field.
  const formsOf = (schema) =>
    standaloneTypes(schema)
      .map(canonicalSchema)
      .join()
      .replace(/"packing":"union",|,"overlaps":"true"/g, "");
  let changed = 0;
  for (const [index, text] of texts.entries()) {
    const before = parse(text);
    for (const choice of fc.sample(fc.noBias(fc.nat()), { seed: SEED + index, numRuns: 6 })) {
      const json = JSON.parse(text);
      const places = placesIn(json).filter(([, key]) => !/^(repr|fields)$|\d$/.test(key));
      const [holder, key] = places[choice % places.length];
      Reflect.deleteProperty(holder, key);
      const after = parseUnlessRefused(JSON.stringify(json));
      if (!after || formsOf(after) === formsOf(before)) continue;
      expect(compareSchemas(before, after), `without ${key} in ${JSON.stringify(holder)}`).not.toEqual([]);
      changed++;
    }
  }
  expect(changed).toBeGreaterThan(20);
});
