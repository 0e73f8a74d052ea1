import {
  chmodSync,
  createReadStream,
  existsSync,
  lstatSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
} from "node:fs";
import { Writable } from "node:stream";
import { tableFromIPC } from "apache-arrow";
import { convert, decode, record } from "layoutgen/tools";
import { describe, expect, test } from "vitest";
import { layoutError, openWriter, range } from "../rings/support/ends.js";
import { workspace } from "../support/cli.js";
import { generate } from "../support/generate.js";
import { projectPath, scratchRing } from "../support/scratch.js";
import { all } from "../tools/support.js";
import { add, cancel, columnOf, namesOf, readTable, SCHEMA, tickAt, unlisted } from "./support.js";

const NEWER = SCHEMA.replace("price: f64", "price: f64, venue: { repr: u32, default: 1 }");
const topics = await generate(SCHEMA);
const { Tick, Message, Capture } = topics;

const encoded = (type, values) => Buffer.concat(values.map((value) => type.encode(value)));
const ticks = (count) => encoded(Tick, range(0, count).map(tickAt));
/** More than a batch, so that some has been written before the end. */
const MANY = ticks(50_000);

/** A stream that keeps what it is given. */
function collecting() {
  const chunks = [];
  const stream = new Writable({ write: (chunk, _, done) => done(void chunks.push(chunk)) });
  return Object.assign(stream, { table: () => tableFromIPC(Buffer.concat(chunks)) });
}

function desk(files) {
  const folder = workspace({ "s.yaml": SCHEMA, ...files });
  const place = (name) => (typeof name === "string" ? folder.path(name) : name);
  return {
    ...folder,
    /** The format is the output's extension, or else Arrow. */
    convert: (type, input, output, options) =>
      convert(place(input), place(output), {
        ...(type && { schema: folder.path("s.yaml"), type }),
        format: /\.parquet/.test(output) ? "parquet" : "arrow",
        ...options,
      }),
    table: (name) => readTable(folder.path(name)),
    list: (name = "") => readdirSync(folder.path(name)).sort(),
    /** Records these in a new ring of the topic. */
    async record(topic, values, output, { schema = "s.yaml", module = topics, name = scratchRing().name } = {}) {
      const writer = await openWriter(module[topic], { name });
      for (const value of values) writer.publish(value);
      await record({ schema: folder.path(schema), topic, name }, folder.path(output), {
        consumer: true,
        limit: values.length,
        onLoss() {},
      });
      writer.close();
      module[topic].remove({ name });
    },
  };
}

describe.for(["out.parquet", "out.arrow"])("%s", (out) => {
  test("it has the records from an offset up to a limit, and progress ends at its size", async () => {
    const { convert, table, path } = desk({ in: MANY });
    const progress = await convert("Tick", "in", out, { offset: 2 * Tick.size, limit: 40_000 });
    expect(columnOf(table(out), "n")).toEqual(range(2, 40_002));
    expect(progress).toMatchObject({ records: 40_000, bytes: statSync(path(out)).size });
    expect(await convert("Tick", "in", out, { force: true })).toMatchObject({ records: 50_000, share: 1 });
  });

  test("no records give a file with the columns", async () => {
    const { convert, table } = desk();
    await convert("Tick", [], out);
    expect([table(out).numRows, namesOf(table(out))]).toEqual([0, ["n", "price"]]);
  });

  test("bad input and an interrupt leave no file, and replace none", async () => {
    const { convert, list, write, path } = desk({ in: MANY.subarray(0, -1) });
    const fault = layoutError("OUT_OF_BOUNDS", "in: cannot decode record 50000 .Tick. at byte 599988: it is truncated");
    await expect(convert("Tick", "in", out)).rejects.toEqual(fault);
    expect(list()).toEqual(["in", "s.yaml"]);
    write(out, "earlier");
    const stop = new AbortController();
    async function* interrupted() {
      yield MANY;
      while (!list().some((name) => name.endsWith(".partial"))) await new Promise(setImmediate);
      stop.abort();
    }
    await expect(convert("Tick", interrupted(), out, { force: true, signal: stop.signal })).rejects.toEqual(
      layoutError("CLOSED"),
    );
    expect([list(), readFileSync(path(out), "utf8")]).toEqual([["in", out, "s.yaml"], "earlier"]);
  });

  test("a write that fails is an error", async () => {
    const full = convert([MANY], "/dev/full", { schema: desk().path("s.yaml"), type: "Tick", format: out.slice(4) });
    await expect(full).rejects.toEqual(layoutError("NO_SPACE", "cannot write /dev/full"));
  });
});

test("a file that exists is replaced only by force, where its link leads and as private as it was", async () => {
  const { convert, path, table } = desk({ in: ticks(2), "old.arrow": "earlier" });
  symlinkSync("old.arrow", path("link"));
  chmodSync(path("old.arrow"), 0o600);
  await expect(convert("Tick", "in", "link")).rejects.toEqual(layoutError("FILE_EXISTS", "add `force`"));
  await convert("Tick", "in", "link", { force: true });
  expect([table("old.arrow").numRows, lstatSync(path("link")).isSymbolicLink()]).toEqual([2, true]);
  expect(statSync(path("old.arrow")).mode & 0o777).toBe(0o600);
  await expect(convert("Tick", "in", "in", { force: true })).rejects.toThrow("is the input");
});

test("nor is one that appears meanwhile", async () => {
  const { convert, write, list } = desk();
  function* input() {
    yield ticks(1);
    write("out", "another's");
  }
  await expect(convert("Tick", input(), "out")).rejects.toEqual(layoutError("FILE_EXISTS"));
  expect(list()).toEqual(["out", "s.yaml"]);
});

test("a stream gets the rows before a fault", async () => {
  const stream = collecting();
  await expect(desk().convert("Tick", [ticks(3).subarray(0, -1)], stream)).rejects.toThrow("record 3");
  expect(columnOf(stream.table(), "n")).toEqual([0, 1]);
});

test("a union fills a folder, or with a case one file", async () => {
  const { convert, list, table, path } = desk({
    in: encoded(Message, [add(5), unlisted, add(6), add(7)]),
    "out/notes": "",
  });
  await convert("Message", "in", "out");
  expect(list("out")).toEqual(["$unknown.arrow", "Add.arrow", "Cancel.arrow", "notes"]);
  expect(["Add", "Cancel", "$unknown"].map((name) => columnOf(table(`out/${name}.arrow`), "$order"))).toEqual([
    [0n, 2n, 3n],
    [],
    [1n],
  ]);
  await convert("Message", "in", "adds", { case: "Add", limit: 2 });
  expect(columnOf(table("adds"), "$order")).toEqual([0n, 2n]);

  await expect(convert("Message", "in", "out")).rejects.toEqual(layoutError("FILE_EXISTS"));
  await expect(convert("Message", "in", "adds", { force: true })).rejects.toThrow("adds is no folder");
  await expect(convert("Message", "in", collecting())).rejects.toThrow("`case`, one of Add, Cancel, $unknown");
  await expect(convert("Message", [Uint8Array.of(1, 0)], "new")).rejects.toThrow("record 1 (Message) at byte 0");
  expect(existsSync(path("new"))).toBe(false);
});

describe("rows", () => {
  const rows = "packets.messages";
  const capture = Capture.encode({
    name: "day",
    packets: [{ messages: [add(1), cancel(1)] }, { messages: [] }, { messages: [add(2)] }],
  });

  test("they come from a file whose chunks end anywhere, up to a limit", async () => {
    const { convert, table } = desk();
    await convert(
      "Capture",
      Array.from(capture, (byte) => Uint8Array.of(byte)),
      "all",
      { rows },
    );
    expect(columnOf(table("all/Add.arrow"), "$order")).toEqual([0n, 2n]);
    expect(await convert("Capture", [capture], "some", { rows, limit: 1 })).toMatchObject({ records: 1 });
  });

  test("a file that is one record may be longer than a record's limit", async () => {
    const packet = topics.Packet.encode({
      messages: range(0, 255).map(() => ({ ...unlisted, $bytes: Buffer.alloc(255, 255).fill(9, 0, 1) })),
    });
    const input = [capture, ...range(0, 1100).map(() => packet)];
    expect(await desk().convert("Capture", input, "out", { rows, case: "Add" })).toMatchObject({ records: 2 });
  });

  test("its head is checked, and its elements are counted", async () => {
    const { convert } = desk();
    const refusal = (bytes) => expect(convert("Capture", [bytes], "out", { rows })).rejects;
    await refusal(Buffer.from("NOday\0")).toEqual(layoutError("LAYOUT_MISMATCH", "the start of Capture at byte 0"));
    await refusal(Buffer.from("OKda")).toEqual(
      layoutError("OUT_OF_BOUNDS", "the start of Capture at byte 0: it is truncated"),
    );
    await refusal(capture.subarray(0, -1)).toThrow("record 3 (Packet) at byte 21");
  });
});

test.for([
  [
    "Capture",
    { rows: "packets.nothing" },
    'no field of Packet that holds records is named "nothing"; there is messages',
  ],
  ["Capture", { rows: "name" }, 'no field of Capture that holds records is named "name"; there is packets'],
  ["Capture", { rows: "" }, 'named ""'],
  ["Message", { case: "Tick" }, 'one of Add, Cancel, $unknown, found "Tick"'],
  ["Tick", { case: "Tick" }, "`case` is for a union"],
  ["Tick", { format: "csv" }, 'expected the format "parquet" or "arrow"'],
  ["Tick", { headers: true }, "`headers` needs a recording"],
  ["Tick", { from: 1n }, "`from` needs a recording"],
  ["Tick", { row: "x" }, 'the option "row" is unknown'],
  [undefined, { offset: 1 }, "`offset` does not apply to a recording"],
])("%s with %o is refused", async ([type, options, message]) => {
  await expect(desk().convert(type, [], "out", options)).rejects.toThrow(message);
});

describe("a recording", () => {
  test.for([
    ["Messages", [add(1), cancel(2)], "Cancel", { $order: 1n, n: 2 }, { length: 6, type: 0 }],
    ["Messages", [unlisted], "$unknown", { $order: 0n, $tag: "9" }, { length: 3, type: 0 }],
    [
      "Commands",
      [
        { $type: "Start", n: 1 },
        { $type: "Stop", n: 2, code: 3 },
      ],
      "Stop",
      { $order: 1n, code: 3 },
      { length: 5, type: 2 },
    ],
    ["Raw", [Uint8Array.of(1, 2)], "bytes", { $bytes: Uint8Array.of(1, 2) }, { length: 2, type: 0 }],
  ])("of %s has its headers and positions", async ([topic, values, name, row, header]) => {
    const { record, convert, table, path } = desk();
    await record(topic, values, "day.mcap");
    await convert(undefined, "day.mcap", "out/", { headers: true });
    const found = table(`out/${name}.arrow`).get(0).toJSON();
    expect({ ...found, $header: found.$header.toJSON() }).toMatchObject({ ...row, $header: header });
    await convert(undefined, "day.mcap", "placed/", { positions: true });
    const { $time, $position, ...placed } = table(`placed/${name}.arrow`).get(0).toJSON();
    const json = (await all(decode(path("day.mcap"), { positions: true }))).at(-1);
    expect([placed, $position]).toMatchObject([row, json.$position]);
    expect(Math.abs($time - Date.parse(json.$time))).toBeLessThan(1.01);
  });

  test("gives rows, and names a record that no column can hold", async () => {
    const { record, convert, table, path } = desk();
    await record("Packets", [{ messages: [add(1), cancel(1), add(2)] }], "packets.mcap");
    await convert(undefined, createReadStream(path("packets.mcap")), "adds", { rows: "messages", case: "Add" });
    expect(columnOf(table("adds"), "n")).toEqual([1, 2]);
    await record(
      "Times",
      [0n, 0n, 2n ** 63n, 0n].map((late) => ({ n: 0, early: 0, late })),
      "times.mcap",
    );
    await expect(convert(undefined, "times.mcap", "out")).rejects.toThrow(/record 3 at position \d+2: Timed.late/);
  });

  test("whose schema grows has the newer columns throughout, and tells of each loss once", async () => {
    const { convert, table, path } = desk();
    const file = projectPath("test/compatibility/frozen/0.2.0/recordings/upgraded.mcap");
    const losses = [];
    const options = { format: "parquet", onLoss: ({ reason }) => losses.push(reason) };
    await convert(undefined, createReadStream(file), "piped", options).then(expect.unreachable, (error) => {
      expect(error).toEqual(
        layoutError("LAYOUT_MISMATCH", "changes at position \\d+, and adds Quote.size.*from a file to a file"),
      );
    });
    losses.length = 0;
    symlinkSync(file, path("day.mcap"));
    await convert(undefined, "day.mcap", "out.parquet", options);
    expect([columnOf(table("out.parquet"), "size"), losses]).toEqual([[null, null, 50], ["evicted"]]);
    await expect(convert(undefined, "day.mcap", "unheard")).rejects.toEqual(layoutError("RECORDS_LOST"));
    expect(existsSync(path("unheard"))).toBe(false);
  });

  test("so has one whose cases and nested records grow, but not one in which a type changes", async () => {
    const more =
      "more: { repr: More, len_prefix: u8 }, cost: { repr: i64, decimals: 2 }, note: cstring, ok: bool, one: More";
    const grown = SCHEMA.replace("side: Side", `side: Side, ${more}`)
      .replace("records:", "records:\n  More: { fields: { a: u8 } }\n  Halt: { fields: { kind: u8, size: u8 } }")
      .replace("2: Cancel", "2: Cancel, 3: Halt");
    const changed = SCHEMA.replace("n: u32, side", "n: i32, side");
    const { record, convert, table, path } = desk({ "grown.yaml": grown, "changed.yaml": changed });
    const where = { name: scratchRing().name };
    const extra = { more: [{ a: 1 }], cost: 5, note: "new", ok: true, one: { a: 2 } };
    await record("Packets", [{ messages: [add(1)] }], "journal/", where);
    const messages = [{ $type: "Halt" }, { ...add(2), ...extra }];
    await record("Packets", [{ messages }], "journal/", {
      ...where,
      schema: "grown.yaml",
      module: await generate(grown),
    });
    await convert(undefined, "journal/", "whole.parquet", { onLoss() {} });
    expect(columnOf(table("whole.parquet"), "messages").map((list) => list.get(list.length - 1).Add.note)).toEqual([
      null,
      "new",
    ]);
    await convert(undefined, "journal/", "rows", { rows: "messages", onLoss() {} });
    const { $order, ...older } = table("rows/Add.arrow").get(0).toJSON();
    expect(older).toMatchObject({ n: 1, more: null, cost: null, note: null, ok: null, one: null });
    expect([$order, ...columnOf(table("rows/Halt.arrow"), "$order"), table("rows/Add.arrow").get(1).$order]).toEqual([
      0n,
      1n,
      2n,
    ]);

    await record("Packets", [{ messages: [] }], "journal/", {
      ...where,
      schema: "changed.yaml",
      module: await generate(changed),
    });
    await expect(convert(undefined, "journal/", "never", { onLoss() {} })).rejects.toThrow(
      /Add.n another type; convert it in parts/,
    );
    expect(existsSync(path("never"))).toBe(false);
  });

  test("a journal gives all its files, or a range, across schemas that grow and shrink", async () => {
    const { record, convert, table } = desk({ "newer.yaml": NEWER });
    const { name } = scratchRing();
    await record("Ticks", [tickAt(0)], "journal/", { name });
    await record("Ticks", [{ ...tickAt(1), venue: 7 }], "journal/", {
      name,
      schema: "newer.yaml",
      module: await generate(NEWER),
    });
    await new Promise((resolve) => setTimeout(resolve, 5));
    const from = new Date();
    await new Promise((resolve) => setTimeout(resolve, 5));
    await record("Ticks", [tickAt(2)], "journal/", { name });
    await convert(undefined, "journal/", "all", { onLoss() {} });
    expect([columnOf(table("all"), "n"), columnOf(table("all"), "venue")]).toEqual([
      [0, 1, 2],
      [null, 7, null],
    ]);
    await convert(undefined, "journal/", "late", { from, onLoss() {} });
    expect(Array.from(table("late"), (row) => row.toJSON())).toEqual([tickAt(2)]);
  });
});
