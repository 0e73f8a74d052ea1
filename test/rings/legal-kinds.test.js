// Holds the manual's table of the legal kinds of ring to the checker, by trying every combination.
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { SchemaError } from "../../dist/generator/schema-error.js";
import { parse } from "../schema/support.js";
import { projectPath } from "../support/scratch.js";

const page = readFileSync(projectPath("docs/ring-layouts.md"), "utf8");
const CURSORS = ["published", "consumed", "claimed"];

const FRAMINGS = {
  slots: {},
  byte_records: {
    length: "length",
    length_includes_header: true,
    align: 8,
    pad_field: { field: "type", value: -1, extent: "length" },
  },
  indexed: { offset: "type", length: "length", payload_at: 4096 },
};

const COMMITS = {
  cursor: () => ({}),
  length: () => ({ clear: "consumer" }),
  stamp: (overflow) => ({
    stamp: { field: "stamp", ready: "n + 1", [overflow === "backpressure" ? "free" : "busy"]: "n" },
  }),
};

function isAccepted({ kind, unit, commit, overflow }, roles, { wraps, producers } = {}) {
  const cursorOf = (role) => [role, { at: 8 * CURSORS.indexOf(role), repr: "atomic_u64", unit, wraps }];
  const layout = {
    data_at: 64,
    ...(kind === "indexed" && { slot_count: 8 }),
    overflow,
    ...(overflow === "lap_detect" && commit === "cursor" && !roles.includes("claimed") && { in_flight: "record" }),
    cursors: Object.fromEntries(roles.map(cursorOf)),
    framing: { kind, record_header: "Head", commit, producers, ...FRAMINGS[kind], ...COMMITS[commit](overflow) },
  };
  const records = { Head: { fields: { length: "i32", type: "i32", stamp: "u64" } } };
  try {
    parse(JSON.stringify({ records, ring_layouts: { Ring: layout } }));
    return true;
  } catch (error) {
    if (error instanceof SchemaError) return false;
    throw error;
  }
}

/** The combination's row of the table, if any cursors make it legal. */
function rowOf(combination) {
  const subsets = CURSORS.reduce((sets, role) => [...sets, ...sets.map((set) => [...set, role])], [[]]);
  const accepted = subsets.filter((roles) => isAccepted(combination, roles));
  // Only cursors have a unit, so a ring without any says nothing of it.
  if (!accepted.some((roles) => roles.length > 0)) return [];
  const needed = CURSORS.filter((role) => accepted.every((roles) => roles.includes(role)));
  expect(accepted).toContainEqual(needed);
  const allows = (more) => (accepted.some((roles) => isAccepted(combination, roles, more)) ? "yes" : "no");
  const wraps = isAccepted(
    combination,
    accepted.find((roles) => roles.length > 0),
    { wraps: true },
  )
    ? "yes"
    : "no";
  return [[...Object.values(combination), needed.join(", ") || "none", wraps, allows({ producers: "many" })]];
}

test("the table of legal kinds lists exactly what the checker accepts", () => {
  const [, table] = /^## The legal kinds of ring\n.*?^\| -.*?\n(.*?)\n\n/ms.exec(page);
  const listed = table.split("\n").map((row) => row.replaceAll("`", "").slice(2, -1).trim().split(/ +\| /));
  const found = Object.keys(FRAMINGS).flatMap((kind) =>
    ["slots", "bytes"].flatMap((unit) =>
      Object.keys(COMMITS).flatMap((commit) =>
        ["backpressure", "lap_detect"].flatMap((overflow) => rowOf({ kind, unit, commit, overflow })),
      ),
    ),
  );
  expect(listed).toEqual(found);
});

test("every example of the reference is a schema that draws no warning, and each key has one", () => {
  const examples = Array.from(page.matchAll(/^```yaml\n(.*?)^```$/gms), ([, schema]) => schema);
  for (const schema of examples) expect(parse(schema).warnings, schema).toEqual([]);
  const keys = Array.from(page.matchAll(/^\| key .*?\n\n/gms), ([table]) => table.match(/(?<=^\| `)\w+/gm)).flat();
  expect(keys.length).toBeGreaterThan(30);
  expect(keys.filter((key) => !examples.some((schema) => schema.includes(`${key}:`)))).toEqual([]);
});
