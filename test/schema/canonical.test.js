import { copyFileSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { parseSchema } from "../../dist/generator/load-schema.js";
import { canonicalSchema } from "../../dist/generator/model/canonical-schema.js";
import { hex, openReader, openWriter, readAll } from "../rings/support/ends.js";
import { parseLines } from "../support/cli.js";
import { alignedSchema } from "../support/frozen.js";
import { generate } from "../support/generate.js";
import { projectPath, scratchRing } from "../support/scratch.js";
import { parse } from "./support.js";

const frozen = (file) => projectPath(`test/compatibility/frozen/${file}`);

test.for(["0.1.0/canonical.jsonl", "0.2.0/canonical/forms.jsonl"])("the forms in %s stay, byte for byte", (file) => {
  for (const { schema, forms } of parseLines(readFileSync(frozen(file), "utf8"))) {
    const { compounds } = parseSchema(JSON.stringify(schema), "frozen", { stored: true });
    expect(Object.fromEntries(compounds.map((model) => [model.name, canonicalSchema(model)]))).toEqual(forms);
  }
});

test("aligned variable records that 0.1.0 left unpadded are read from its ring, beside padded ones", async () => {
  const { Block, Blocks } = await generate(alignedSchema());
  expect(hex(Block.encode({ data: "hello" }))).toBe("0500000000000000" + "68656c6c6f000000");
  const { path } = scratchRing();
  copyFileSync(frozen("0.1.0/aligned/Blocks.ring"), path);
  const { reader } = await openReader(Blocks, { path, from: "earliest" });
  (await openWriter(Blocks, { path })).publish({ data: "new" });
  expect(readAll(reader, ({ data }) => data)).toEqual(["hello", "", "hi", "eight!!!", "new"]);
});

const formOf = (text) => canonicalSchema(parse(text).records.find(({ name }) => name === "R"));

test.for([
  ["a named type", "{ fields: { a: T } }", "{ fields: { a: { repr: i64_le, decimals: 2 } } }"],
  ["an inline record", "{ fields: { h: { repr: H, inline: true } } }", "{ fields: { id: u8 } }"],
  ["pack", "{ packing: c, pack: 1, fields: { a: u8, b: u32 } }", "{ fields: { a: u8, b: u32 } }"],
  ["a default", "{ fields: { a: { repr: u8, default: 1 } } }", "{ fields: { a: u8 } }"],
  ["a time", "{ fields: { a: { repr: u64, time: ns } } }", "{ fields: { a: u64 } }"],
  ["as: typed", "{ fields: { a: { repr: 'f32[2]', as: typed } } }", "{ fields: { a: 'f32[2]' } }"],
  ["max", "{ fields: { a: { repr: u8, null_value: max } } }", "{ fields: { a: { repr: u8, null_value: 255 } } }"],
  ["a formula", '{ fields: { n: u8, a: "u8[2 * (n - 1)]" } }', '{ fields: { n: u8, a: "u8[n*2-2]" } }'],
  [
    "a condition",
    "{ fields: { n: u8, a: { repr: u8, if: n > 6 } } }",
    "{ fields: { n: u8, a: { repr: u8, if: n >= 7 } } }",
  ],
])("the spelling of %s does not show", ([, ...records]) => {
  const around = "types: { T: { repr: i64, decimals: 2 } }\nrecords:\n  H: { fields: { id: u8 } }\n  R: ";
  expect(formOf(around + records[0])).toBe(formOf(around + records[1]));
});

test("a union that is tagged in a record header has a form that loads without the layout", () => {
  const formOfUnion = (text) => canonicalSchema(parse(text).unions[0]);
  const form = formOfUnion(`records: { A: { fields: { a: u8 } } }
unions: { U: { tag: header.type, cases: { -2: A, 3-4: A, X: A } } }`);
  expect(JSON.parse(form).unions).toEqual({ U: { tag: "header.type", cases: { "-2": "A", "3-4": "A", 88: "A" } } });
  expect(formOfUnion(form)).toBe(form);
});

test.for(["f16", "cstring"])("a stored schema may have a type called %s", (name) => {
  const form = `{"layoutgen":1,"x-payload":"R","records":{"R":{"size":1,"fields":{"a":{"repr":"${name}","at":0}}},"${name}":{"size":1,"fields":{"b":{"repr":"u8","at":0}}}}}`;
  expect(canonicalSchema(parseSchema(form, "ring", { stored: true }).records.find((each) => each.name === "R"))).toBe(
    form,
  );
});
