// Layouts that debug information does not give plainly, and those of other systems. A compiler lays each sample out.
import { expect, test } from "vitest";
import { checkSchema } from "../../dist/generator/import/import-schema.js";
import { generate } from "../support/generate.js";
import { requireTools } from "../support/tools.js";
import { bytesOf, END_MARK, MARK_SIZE, markOf, project } from "./support/samples.js";

const LAMP = `#pragma pack(push, 1)
struct lamp { unsigned mode : 3, level : 6; unsigned short id; long hours; void *next; };
#pragma pack(pop)`;

test.for([
  ["x86_64-pc-windows-msvc", 18],
  ["i686-pc-windows-msvc", 14],
  ["x86_64-w64-mingw32", 18],
  ["arm64-apple-macos", 20],
  ["i386-apple-macos", 12],
  ["wasm32", 12],
])("a header has its true layout for %s", async ([target, size], context) => {
  requireTools(context, "clang");
  const sample = `#include "lamp.h"
    struct { char mark[${MARK_SIZE}]; struct lamp lamp; char end[8]; } sample = {"${markOf("lamp")}", {5, 33, 700, -2}, "${END_MARK}"};`;
  const here = project({ "lamp.h": LAMP, "sample.c": sample });
  await here.exec("clang", `--target=${target}`, "-c", "sample.c");
  const { lamp } = await here.load(["lamp.h", "--", `--target=${target}`], { CC: "clang" });
  const { mode, level, id, hours } = lamp.decode(bytesOf(here.read("sample.o"), "lamp"));
  expect([lamp.size, mode, level, id, Number(hours)]).toEqual([size, 5, 33, 700, -2]);
  await expect(here.import(["sample.o"])).rejects.toThrow(/built for (Windows|macOS|WebAssembly).*--target/);
});

const CLASSES = `struct Node { int id = 77; };
struct Source : virtual Node { int rate = 1; };
struct Sink : virtual Node { int depth = 2; };
struct Pipe : Source, Sink { int width = 3; };
struct Shape { virtual void draw() {} };
struct Wide { double weight = 1.5; };
struct Mixed : virtual Shape, virtual Wide, virtual Source { char letter = 'm'; };
struct Holder { char first = 'h'; Pipe pipe; };
struct Padded { double a = 1; char b = 'b'; };
struct Byte { char c = 'c'; };
struct Unsure : virtual Padded, virtual Byte, virtual Node { long own = 4; };`;

test.for(["g++", "clang++"])(
  "the fields of virtual bases are where %s puts them, or are kept as bytes",
  async (CXX, context) => {
    requireTools(context, CXX);
    const names = ["Source", "Pipe", "Mixed", "Holder", "Unsure"];
    const print = names.map((name) => `{ static ${name} it; fwrite(&it, sizeof it, 1, fopen("${name}", "w")); }`);
    const here = project({
      "pipe.hpp": CLASSES,
      "print.cpp": `#include <cstdio>\n#include "pipe.hpp"\nint main() { ${print.join("")} }`,
    });
    await here.exec(CXX, "print.cpp", "-o", "print");
    await here.exec("./print");
    const module = await here.load(["pipe.hpp", ...names.flatMap((name) => ["--type", name])], { CXX });
    const pipe = { id: 77, rate: 1, depth: 2, width: 3 };
    const [unsure, ...others] = ["Unsure", ...names.slice(0, -1)].map((name) => module[name].decode(here.read(name)));
    expect(others).toMatchObject([
      { id: 77, rate: 1 },
      pipe,
      { letter: "m", weight: 1.5, rate: 1, id: 77 },
      { first: "h", pipe },
    ]);
    expect(unsure).toMatchObject("virtual_bases" in unsure ? { own: 4n } : { own: 4n, b: "b", c: "c", id: 77 });
  },
);

test.for(["gcc", "clang"])(
  "%s's vectors keep their alignment, which a Boost queue of them needs",
  async (CC, context) => {
    requireTools(context, CC);
    const here = project({
      "pose.h": `typedef float quad __attribute__((vector_size(16)));
      struct pose { quad position; }; struct path { quad steps[2]; }; union either { quad all; int one; };`,
    });
    const yaml = await here.import(["pose.h"], { CC });
    for (const payload of ["pose", "path", "either"]) {
      const topic = `topics: { T: { payload: ${payload}, shm_ring: { layout: BoostSpscQueue, on_overflow: fail } } }`;
      await expect(generate(`imports: [layoutgen:boost-spsc]\n${yaml}${topic}`)).rejects.toThrow("aligned to 16");
    }
  },
);

test("a Rust enum's tags keep their signs", async (context) => {
  requireTools(context, "rustc");
  const here = project({
    "lib.rs": `#[repr(i32)] pub enum Reply { Done(u32) = 0, Refused(u32) = -1, Low(u8) = -200, High(u8) = 200, Far(u8) = 40000 }
      #[repr(u32)] pub enum Plain { Byte(u8) = 255 , Last(u8) = 4294967295 }`,
  });
  const { Reply_tag, Plain_tag } = await here.load(["lib.rs"]);
  expect(Reply_tag).toMatchObject({ Done: 0, Refused: -1, Low: -200, High: 200, Far: 40000 });
  expect(Plain_tag).toMatchObject({ Byte: 255, Last: 4294967295 });
});

test("a last array of one element is warned of, and a check takes a counted one there", async () => {
  const here = project({ "route.h": "struct route { unsigned char count; unsigned hops[1]; };" });
  const { yaml, warnings } = await here.imported(["route.h"]);
  expect([yaml, ...warnings]).toEqual(Array(2).fill(expect.stringContaining("route.hops has one element")));
  const check = (hops) => {
    here.write("route.yaml", `records: { route: { packing: c, fields: { count: u8, hops: "${hops}" } } }`);
    return checkSchema(here.path("route.yaml"), here.path("route.h"));
  };
  expect(await check("u32[count]")).toMatchObject({ differences: [], warnings: [] });
  expect((await check("u16[count]")).differences).toContain(
    "route.hops is u16_le in the schema, but u32_le in the source",
  );
});
