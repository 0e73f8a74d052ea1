import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { generate } from "../support/generate.js";
import { projectPath, scratchRing } from "../support/scratch.js";

const blocksOf = (page, language) =>
  [...readFileSync(projectPath(`docs/${page}`), "utf8").matchAll(/^```(\w+)\n(.*?)^```$/gms)]
    .filter(([, found, code]) => found === language && /^[^#\n]/m.test(code))
    .map((match) => match[2]);

test.for(["schema.md", "foreign-rings.md", "transports.md"])("every schema in %s generates", async (page) => {
  const schemas = blocksOf(page, "yaml");
  expect(schemas).not.toEqual([]);
  for (const schema of schemas) {
    await generate(/^records:/m.test(schema) ? schema : `${schema}records: { Tick: { fields: { id: u64 } } }`);
  }
});

test("a ring stores the canonical form that the reference shows", async () => {
  const { Ticks } = await generate(blocksOf("schema.md", "yaml").find((schema) => schema.includes("Ticks:")));
  const { path } = scratchRing();
  (await Ticks.openWriter({ path })).close();
  const image = readFileSync(path);
  expect(image.toString("utf8", 4096, 4096 + image.readUInt32LE(52))).toBe(blocksOf("schema.md", "json")[0].trim());
});
