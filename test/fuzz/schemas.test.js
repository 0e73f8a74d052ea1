import { readdirSync, readFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { parseSchema } from "../../dist/generator/load-schema.js";
import { SchemaError } from "../../dist/generator/schema-error.js";
import { generate } from "../support/generate.js";
import { projectPath } from "../support/scratch.js";
import { SCALE, SEED } from "../support/scale.js";

const FOLDER = projectPath("test/fixtures/schemas");

const fixtures = readdirSync(FOLDER).map((file) => readFileSync(`${FOLDER}/${file}`, "utf8"));
/** Between them, these have every key of records, fields and unions. */
const examples = ["fields", "variable-layouts"].flatMap((page) =>
  readFileSync(projectPath(`docs/${page}.md`), "utf8").match(/(?<=^```yaml\n).*?(?=^```$)/gms),
);
const sources = [...fixtures, ...examples].map((text) => text.replace(/#.*/g, "").split(/(\w+)/));
const words = [...new Set(sources.flat().filter((token) => /^\w/.test(token)))];
const oddities = ["", "0", "-1", "1e9", "0x", "2147483648", "9".repeat(40), "__proto__", "constructor", "rest", "null"];
const syntax = ["[]", "{}", "[", "}", ":", "\n", "\t", "- ", "&a ", "*a", "<<: ", "!!set ", "? ", '"', "\0", "\ud800"];

const mutant = fc
  .tuple(
    fc.constantFrom(...sources),
    fc.array(fc.tuple(fc.nat(), fc.oneof(...[words, oddities, syntax].map((choices) => fc.constantFrom(...choices)))), {
      minLength: 1,
      maxLength: 3,
    }),
  )
  .map(([tokens, edits]) =>
    edits.reduce((edited, [at, token]) => edited.with((at % (tokens.length - 1)) | 1, token), tokens).join(""),
  );

test("damaged schema text gives located errors, or code that loads", { timeout: 120_000 * SCALE }, async () => {
  const counts = { accepted: 0, refused: 0 };
  const property = fc.asyncProperty(fc.noBias(mutant), async (text) => {
    try {
      parseSchema(text, "test.yaml");
    } catch (error) {
      if (!(error instanceof SchemaError)) throw error;
      expect(error.diagnostics.filter(({ line, column }) => !(line >= 1 && column >= 1))).toEqual([]);
      counts.refused++;
      return;
    }
    await generate(text);
    counts.accepted++;
  });
  await fc.assert(property, { seed: SEED, numRuns: 1000 * SCALE, endOnFailure: true });
  expect(Math.min(counts.accepted, counts.refused)).toBeGreaterThan(10);
});
