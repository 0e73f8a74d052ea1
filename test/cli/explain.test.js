import { expect, test } from "vitest";
import { expectNoControls, fixture, hostileText, workspace } from "../support/cli.js";

const ticks = fixture("ticks.yaml");

test("--json gives offsets, sizes and holes", async () => {
  const { size, align, fields, holes } = JSON.parse(await workspace().run(["explain", ticks, "Tick", "--json"]));
  expect({ size, align, holes }).toEqual({ size: 32, align: 8, holes: [{ offset: 29, size: 3 }] });
  expect(fields.map(({ name, offset, size }) => `${name} ${offset}+${size}`).join()).toBe(
    "id 0+8,price 8+8,qty 16+4,side 20+1,symbol 21+8",
  );
});

test("the table has a row for each field, hole and cursor", async () => {
  const table = await workspace().run(["explain", ticks]);
  for (const row of [/16 +4 +qty +u32/, /29 +3 +.*(hole|padding)/, /64 +8 +.*published/]) expect(table).toMatch(row);
});

test("a ready layout is explained by its name", async () => {
  expect(await workspace().run(["explain", "layoutgen:agrona"])).toContain("AgronaManyToOne");
  expect(await workspace().refused(1, ["explain", "layoutgen:aeron"])).toContain("the ready layouts are agrona, ");
});

test("an unknown name gets a suggestion", async () => {
  expect(await workspace().refused(1, ["explain", ticks, "Tock"])).toMatch(/"Tock".*did you mean "Tick"/);
});

test.for([[[]], [["--json"]], [["--svg"]]])("docs and constants stay text with %j", async ([options]) => {
  const text = `<script>&${hostileText}`;
  const schema = { records: { Tick: { doc: text, fields: { id: { repr: "string[40]", doc: text, expect: text } } } } };
  const output = await workspace({ "tick.json": JSON.stringify(schema) }).run(["explain", "tick.json", ...options]);
  expectNoControls(output);
  expect(output).toContain("script");
  if (options[0] === "--svg") expect(output).not.toMatch(/<script|&(?!#?\w+;)/);
});
