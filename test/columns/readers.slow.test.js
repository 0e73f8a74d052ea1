// What pyarrow and DuckDB find in our Parquet and Arrow.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { loadSchema } from "layoutgen";
import { convert, decode } from "layoutgen/tools";
import { expect, test } from "vitest";
import { parseLines, workspace } from "../support/cli.js";
import { start } from "../support/processes.js";
import { PYTHON, requirePython } from "../support/python.js";
import { randomSample, randomSchema, standaloneTypes } from "../support/random-schema.js";
import { SCALE, SEED } from "../support/scale.js";
import { projectPath } from "../support/scratch.js";
import { all } from "../tools/support.js";
import { Beyond, BeyondDuckDb, pathsIn, tablesOf, valuesAt } from "./expected-rows.js";

/** Converts inputs, and has them all read at the end, since Python takes long to start. */
class Trial {
  folder = workspace();
  expected = new Map();
  #outputs = 0;

  async add(bytes, options, tables, label = "") {
    for (const format of ["parquet", "arrow"]) {
      const output = this.folder.path(`${this.#outputs++}/`);
      await convert([bytes], output, { ...options, format });
      expect(readdirSync(output).sort(), label).toEqual(
        Object.keys(tables)
          .map((name) => `${name}.${format}`)
          .sort(),
      );
      for (const [name, rows] of Object.entries(tables))
        this.expected.set(join(output, `${name}.${format}`), { rows, label });
    }
  }

  async check() {
    const input = [...this.expected.keys()].join("\n");
    const found = parseLines(await start(PYTHON, [projectPath("test/columns/read-tables.py")], { input }).succeeded());
    expect(found).toHaveLength(this.expected.size);
    for (const [index, [path, { rows, label }]] of [...this.expected].entries()) {
      expect(found[index], `${path} ${label}`).toEqual({ pyarrow: rows, DuckDB: rows });
    }
  }
}

/** Those samples that columns can hold. Any that they cannot must be refused. */
async function heldOf(samples, model, options) {
  const held = [];
  for (const { bytes } of samples) {
    // A member of a C union may lie over bytes that are no safe number, and then there is no JSON to compare with.
    const values = await all(decode([bytes], options)).catch((error) => expect(error.code).toBe("OUT_OF_RANGE"));
    if (!Array.isArray(values)) continue;
    try {
      tablesOf(model, values);
      held.push(bytes);
    } catch (error) {
      if (error instanceof BeyondDuckDb) continue;
      if (!(error instanceof Beyond)) throw error;
      const refused = convert([bytes], `${workspace().folder}/`, { ...options, format: "arrow" });
      await expect(refused).rejects.toMatchObject({ code: "OUT_OF_RANGE" });
    }
  }
  return held;
}

test("they find what decode does, in the records of random schemas and at paths within them", async (context) => {
  requirePython(context);
  const trial = new Trial();
  for (const [index, text] of fc.sample(randomSchema(), { numRuns: 12 * SCALE, seed: SEED }).entries()) {
    trial.folder.write(`${index}.yaml`, text);
    const schema = loadSchema(trial.folder.path(`${index}.yaml`));
    for (const model of standaloneTypes(schema).filter(({ name }) => /^(R\d+|Either)$/.test(name))) {
      const options = { schema, type: model.name };
      const held = await heldOf(fc.sample(randomSample(model), { numRuns: 12, seed: SEED + index }), model, options);
      const bytes = Buffer.concat(model.openEnded ? held.slice(0, 1) : held);
      const values = await all(decode([bytes], options));
      await trial.add(bytes, options, tablesOf(model, values), `${model.name} of ${text}`);
      // The last is most often in the tail, or deep.
      const [path, last] = pathsIn(model).at(-1) ?? [];
      if (path === undefined) continue;
      const rows = path.join(".");
      await trial.add(bytes, { ...options, rows }, tablesOf(last, valuesAt(values, path)), `${rows} of ${text}`);
    }
  }
  const counts = Array.from(trial.expected.values(), ({ rows }) => rows.length);
  expect(counts.reduce((sum, count) => sum + count)).toBeGreaterThan(500);
  await trial.check();
});

test("they find it too over many batches, with nulls and lists that cross them", async (context) => {
  requirePython(context);
  const trial = new Trial();
  trial.folder.write(
    "s.yaml",
    `records:
      Empty: { size: 1, fields: {} }
      Row:
        size: 4096
        fields:
          n: { repr: u16, null_value: 7 }
          odd: bool
          mark: Empty
          name: string[4]
          list: { repr: u8, len_prefix: u8 }`,
  );
  const schema = loadSchema(trial.folder.path("s.yaml"));
  const rows = Array.from({ length: 2500 }, (_, n) => {
    const fixed = Buffer.alloc(4096);
    fixed.set([n % 251, 0, n % 2, 0, 65 + (n % 26), n % 3 && 66]);
    return [fixed, Buffer.from(n % 2 ? [1, n % 256] : [0])];
  });
  const [bytes, options] = [Buffer.concat(rows.flat()), { schema, type: "Row" }];
  await trial.add(bytes, options, tablesOf(schema.records.at(-1), await all(decode([bytes], options))));
  await trial.check();
});
