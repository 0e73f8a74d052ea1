// What importing does to a file that is already there.
import { describe, expect, test } from "vitest";
import { checkSchema, importSchema } from "../../dist/generator/import/import-schema.js";
import { project } from "./support/samples.js";

const FEED = `struct tick { int price; };
struct state { _Atomic unsigned seq; struct tick last; char mac[6]; };
struct segment { long magic; struct state states[4]; };`;

function here(files) {
  const { path, read, write } = project({ "feed.h": FEED, "other.h": "struct tick { long id; };", ...files });
  const output = path("feed.yaml");
  return {
    write,
    text: () => read("feed.yaml").toString(),
    import: (options, file = "feed.h") => importSchema(path(file), { output, ...options }),
    check: (options) => checkSchema(output, path("feed.h"), options),
  };
}
const refusal = (code, text) => ({ name: "ImportError", code, message: expect.stringContaining(text) });

test("a file is replaced only while nobody has edited it", async () => {
  const it = here();
  await it.import({ types: ["tick"] });
  it.write("feed.yaml", `\ufeff${it.text().replaceAll("\n", "\r\n")}`);
  await it.import({ types: ["state"] });
  const edited = it.text().replace("price: i32", "price: { repr: i32, decimals: 2 }");
  it.write("feed.yaml", edited);
  await expect(it.import({ types: ["state"] })).rejects.toMatchObject(refusal("OUTPUT_EXISTS", "has edits"));
  expect(it.text()).toBe(edited);
});

describe("--add", () => {
  const MINE = `# Mine.
records:
    tick:   # in cents
        fields: { price: { repr: i32, decimals: 2 } }

    # The end of the records.
x-note: kept
`;

  test("keeps every line, and a type that agrees, and what it adds is checked", async () => {
    const it = here({ "feed.yaml": MINE });
    const region = { region: "segment.states", seqlock: "seq", bytes: ["state.mac"], name: "/segment", add: true };
    const { schema } = await it.import(region);
    const lines = it.text().split("\n");
    expect(MINE.split("\n").reduce((from, line) => (from < 0 ? from : lines.indexOf(line, from)), 0)).toBeGreaterThan(
      0,
    );
    expect(schema.regions).toMatchObject([{ name: "Region", at: 8, count: 4, lock: { counter: { at: 0 } } }]);
    expect(schema.records.at(-1).fields.map(({ type }) => type.kind)).toEqual(["int", "record", "bytes"]);
    expect((await it.import(region)).yaml).toBe(lines.join("\n"));
    await expect(it.import({ ...region, seqlock: "false" })).rejects.toMatchObject(refusal("OUTPUT_EXISTS", "--topic"));
    await expect(it.import({ types: ["tick"] })).rejects.toMatchObject(refusal("OUTPUT_EXISTS", "additions"));

    expect(await it.check()).toMatchObject({ differences: [], compared: ["Region", "2 types"] });
    it.write("feed.h", FEED.replace("long magic", "long magic[2]"));
    expect((await it.check()).differences).toEqual(["Region is at offset 8 in the schema, but 16 in the source"]);
  });

  test("refuses another type of the same name, unless it has a prefix", async () => {
    const it = here({ "feed.yaml": MINE });
    await expect(it.import({ add: true }, "other.h")).rejects.toMatchObject(refusal("OUTPUT_EXISTS", "--prefix"));
    expect(it.text()).toBe(MINE);
    const { schema } = await it.import({ add: true, prefix: "old_" }, "other.h");
    expect(schema.records.map(({ name, size }) => [name, size])).toEqual([
      ["tick", 4],
      ["old_tick", 8],
    ]);
  });
});

test.for([
  [{ bytes: ["state.seq"] }, "CANNOT_IMPORT", '"state.seq" is no array of char'],
  [{ region: "segment.state", seqlock: "seq" }, "CANNOT_IMPORT", 'no member "state"; use one of magic, states'],
  [{ region: "state" }, "INVALID_ARGUMENT", "--region needs --seqlock"],
  [{ type: ["tick"] }, "INVALID_ARGUMENT", 'there is no option "type"'],
])("%j is refused by name", async ([options, code, message]) => {
  await expect(here().import(options)).rejects.toMatchObject(refusal(code, message));
});

test("a signal ends an import, which has said what it is doing", async () => {
  const stop = new AbortController();
  const steps = [];
  const onProgress = ({ step }) => (steps.push(step), stop.abort(new Error("enough")));
  await expect(here().import({ onProgress, signal: stop.signal })).rejects.toThrow(/^enough$/);
  expect(steps).toEqual([expect.stringMatching(/^compiling .*feed.h$/)]);
});
