import { expect, it } from "vitest";
import { parseSchema } from "../../dist/generator/load-schema.js";
import { SchemaError } from "../../dist/generator/schema-error.js";
import { workspace } from "../support/cli.js";

export const parse = (text) => parseSchema(text, "test.yaml");

/** The `SchemaError` that `load` must throw. */
export function errorOf(load) {
  try {
    load();
  } catch (error) {
    if (error instanceof SchemaError) return error;
    throw error;
  }
  expect.unreachable("the schema was accepted");
}

export const messagesOf = (text) => errorOf(() => parse(text)).diagnostics.map(({ message }) => message);

/** A test for each `[schema, message]`: that is the schema's only error, and it points at the `»`. */
export function itRefuses(cases) {
  for (const [marked, message] of cases) {
    it(message, () => {
      const before = marked.slice(0, marked.indexOf("»")).split("\n");
      const { diagnostics } = errorOf(() => parse(marked.replace("»", "")));
      expect(diagnostics).toEqual([
        { file: "test.yaml", line: before.length, column: before.at(-1).length + 1, message },
      ]);
    });
  }
}

/** Writes `{ path: content }` into a scratch folder, and returns the folder. */
export const writeFiles = (files) => workspace(files).folder;

export const repeat = (count, item, separator = "\n") =>
  Array.from({ length: count }, (_, index) => item(index)).join(separator);

/** A one-line mapping's content: the defaults, with each key replaced by the text given, or dropped for `null`. */
export function entries(defaults, changes = {}) {
  const merged = Object.entries({ ...defaults, ...changes }).filter(([, value]) => value !== null);
  const isGivenMarked = (key) => `»${key}` in changes;
  return merged.flatMap(([key, value]) => (isGivenMarked(key) ? [] : `${key}: ${value}`)).join(", ");
}
