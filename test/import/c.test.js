import { expect, test } from "vitest";
import { parse } from "yaml";
import { expectNoControls, hostileText } from "../support/cli.js";
import { requireTools } from "../support/tools.js";
import { project } from "./support/samples.js";

const FEED = `#include <stdint.h>
#include <time.h>
typedef int64_t price_t;
enum side { BUY = 1, SELL, ASK = SELL };
struct tick {
  uint64_t id;
  price_t price;
  enum side side;
  char symbol[8];
  unsigned halted : 1;
  int change : 7;
#ifdef WIDE
  struct timespec at;
#endif
};
typedef struct { uint16_t count; struct tick ticks[]; } batch;
`;

test("a header becomes a schema that a person would write", async () => {
  expect(await project({ "feed.h": FEED }).import(["feed.h"])).toBe(`# Imported with: layoutgen import feed.h
layoutgen: 1

types:
  price_t: { repr: i64 }

enums:
  side: { repr: u32, values: { BUY: 1, SELL: 2, ASK: 2 } }

records:
  tick:
    packing: c
    fields:
      id: u64
      price: price_t
      side: side
      symbol: string[8]
      bits: { repr: u32, bits: { halted: 0, change: { range: 1-7, signed: true } } }

  batch:
    packing: c
    fields: { count: u16, ticks: "tick[]" }
`);
});

test("flags reach the compiler, and even those that hide types do no harm", async () => {
  const here = project({ "feed.h": FEED });
  const call = ["feed.h", "--type", "struct tick", "--", "-DWIDE", "-O2", "-g1", "-flto", "-gsplit-dwarf"];
  const yaml = await here.import(call);
  expect(yaml).toContain("feed.h --type 'struct tick' -- -DWIDE -O2");
  expect(Object.keys(parse(yaml).records)).toEqual(["timespec", "tick"]);
});

test("gcc, clang, a linked library and a header that Windows saved all give the same schema", async (context) => {
  requireTools(context, "gcc", "clang");
  const here = project({
    "feed.h": FEED,
    "FEED.H": Buffer.from(`\ufeff${FEED.replaceAll("\n", "\r\n")}`, "utf16le"),
    "feed.c": '#include "feed.h"\nbatch *in_use;',
  });
  await here.exec("gcc", "-g", "-shared", "feed.c", "-o", "libfeed.so");
  const calls = [[["feed.h"], { CC: "gcc" }], [["feed.h"], { CC: "clang" }], [["libfeed.so"]], [["FEED.H"]]];
  const texts = [];
  for (const call of calls) texts.push(await here.import(...call));
  expect(new Set(texts.map((text) => text.replace(/.*/, ""))).size).toBe(1);
});

test("what has no repr is kept as bytes with a warning, which --strict refuses", async () => {
  const here = project({
    "odd.h": `struct odd { long double wide; void *next; };
      struct __attribute__((packed)) long_bits { unsigned low : 4; unsigned long long high : 62; };`,
  });
  const { stdout, stderr } = await here.start(["import", "odd.h"]).exited;
  expect(stderr).toContain("warning: odd.wide is kept as 16 bytes: long double has no repr");
  expect(stdout).toContain("next: u64 # a pointer");
  expect(stderr).toContain("warning: long_bits.high is kept as 9 bytes: no integer holds its 62 bits");
  expect(await here.refused(1, ["import", "odd.h", "--strict"])).toContain("--strict does not allow");
});

test("an array of no size that cannot be a field is warned of, however it is wrapped", async () => {
  const here = project({
    "ring.h": "struct ring { union { int tail; struct { struct {} empty; long slots[]; }; }; };",
  });
  expect(await here.refused(1, ["import", "ring.h", "--strict"])).toContain(
    "ring.slots is an array of no size at offset 0",
  );
});

test("a flexible array, byte order and names that a schema cannot have are read", async () => {
  const here = project({
    "packet.h": `#include <linux/types.h>
      struct string { __be16 port; __le16 constructor; char a$b; __u16 rest[]; };`,
  });
  const { string_ } = await here.load(["packet.h"]);
  expect(string_.decode(Uint8Array.of(1, 2, 3, 0, 65, 0, 7, 0, 8, 0))).toEqual({
    port: 0x0102,
    constructor_: 3,
    a_b: "A",
    rest: [7, 8],
  });
});

test("reserved bits at a struct's end change only its size", async () => {
  const yaml = await project({ "time.h": "struct time { char zone; int seconds; int : 32; };" }).import(["time.h"]);
  expect(parse(yaml).records.time).toEqual({ packing: "c", size: 12, fields: { zone: "char", seconds: "i32" } });
});

test("the kernel's structs have the offsets that the compiler gives them", async () => {
  const names = ["taskstats", "tcp_info", "perf_event_attr"];
  const includes = ["taskstats", "tcp", "perf_event"].map((name) => `#include <linux/${name}.h>\n`).join("");
  const here = project({ "kernel.h": includes });
  const module = await here.load(["kernel.h", "--strict", ...names.flatMap((name) => ["--type", name])]);
  const claims = names.flatMap((name) => [
    `sizeof(struct ${name}) == ${module[name].size}`,
    ...Object.entries(module[name].offsets)
      .filter(([field]) => !/^bits(_\d+)?$/.test(field))
      .map(([field, offset]) => `__builtin_offsetof(struct ${name}, ${field}) == ${offset}`),
  ]);
  expect(claims.length).toBeGreaterThan(120);
  here.write("claims.c", includes + claims.map((claim) => `_Static_assert(${claim}, "${claim}");\n`).join(""));
  await here.exec("cc", "-fsyntax-only", "claims.c");
});

const BAD = { "feed.h": FEED, "broken.h": "struct a { uint8_t b; };", "empty.h": "", "notes.txt": "hello" };

test.for([
  [["feed.h", "--type", "tock"], 'it has no type "tock"; did you mean tick?'],
  [["feed.h", "--type", "price_t"], "it is not a struct, a union or an enum"],
  [["empty.h"], "it declares no struct, union or enum of its own; name one with --type"],
  [["missing.h"], "cannot import missing.h: no such file or directory"],
  [["notes.txt"], "it is not an ELF file, an SBE schema, or a C, C++ or Rust source"],
  [["feed.h", "--output", "notes.txt"], "notes.txt exists and was not imported"],
])("import %j is refused with its cause", async ([args, message]) => {
  await expect(project(BAD).import(args)).rejects.toThrow(message);
});

test.for([
  [["broken.h"], 1, /unknown type name.*uint8_t[^]*could not compile it; flags for it go after "--"/],
  [["feed.h", "empty.h"], 2, "import takes one file"],
  [["feed.h", "--published", "head"], 2, "--published needs --ring"],
])("the command refuses %j with its cause", async ([args, code, message]) => {
  expect(await project(BAD).refused(code, ["import", ...args])).toMatch(message);
});

test("a compiler that is missing is named", async () => {
  await expect(project({ "feed.h": FEED }).import(["feed.h"], { CC: "no-such-cc" })).rejects.toThrow(
    "cannot run no-such-cc: no such file or directory; install it, or set CC",
  );
});

test("a file's name and flags stay text, in the compiler's call and in the schema", async () => {
  const name = `$(echo a) '${hostileText}\ntopics: 1.h`;
  const here = project({ [name.replace("\n", " ")]: FEED });
  const yaml = await here.import([name.replace("\n", " "), "--", "-DNOTE=`false`;\ntopics: 1"]);
  expectNoControls(yaml);
  expect(Object.keys(parse(yaml))).toEqual(["layoutgen", "types", "enums", "records"]);
});
