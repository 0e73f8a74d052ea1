import { expect, test } from "vitest";
import { parse } from "yaml";
import { importSchema } from "../../dist/generator/import/import-schema.js";
import { expectNoControls } from "../support/cli.js";
import { start } from "../support/processes.js";
import { projectPath } from "../support/scratch.js";
import { requireTools } from "../support/tools.js";
import { project } from "./support/samples.js";

const SOURCE = "struct tick { int a_long_field_name; } tick; int main(void) { return 0; }";

test.for([
  ["gcc tick.c", "it has no debug information; build it with -g"],
  ["gcc -g1 tick.c", "describes no types; build it with -g and not -g1"],
  ["gcc -g -s tick.c", "do not strip it"],
  ["gcc -g -gsplit-dwarf tick.c", /its types are in \S+\.dwo; import that file, or build without -gsplit-dwarf/],
  ["gcc -g -flto -c tick.c", "it is an LTO object; build it with -g -fno-lto"],
  ["clang -g -flto -c tick.c", "it is an LTO object; build it with -g -fno-lto"],
  ["gcc -g tick.c && objcopy --compress-debug-sections=zstd a.out", "compressed with zstd; build with -gz=zlib"],
  [
    "gcc -g tick.c && cp a.out a.debug && objcopy -g --add-gnu-debuglink=a.debug a.out",
    "moved to a.debug; import that file",
  ],
])("after %s, the error names what to change", async ([command, message], context) => {
  requireTools(context, command.split(" ")[0], "objcopy");
  const here = project({ "tick.c": SOURCE });
  await here.exec("sh", "-c", command);
  await expect(importSchema(here.path(command.includes(" -c ") ? "tick.o" : "a.out"))).rejects.toThrow(message);
});

test.for([
  ["gcc -g -gsplit-dwarf -c tick.c", "tick.dwo"],
  ["gcc -g -flto tick.c", "a.out"],
  ["g++ -g -fdebug-types-section tick.c", "a.out"],
  ["gcc -g -gz=zlib tick.c && objcopy --only-keep-debug a.out a.debug", "a.debug"],
])("after %s, %s is read", async ([command, file], context) => {
  requireTools(context, command.split(" ")[0], "objcopy");
  const here = project({ "tick.c": SOURCE });
  await here.exec("sh", "-c", command);
  expect((await importSchema(here.path(file))).yaml).toContain("fields: { a_long_field_name: i32 }");
});

test("two different types of one name are not taken for each other", async () => {
  const here = project({ "a.c": SOURCE, "b.c": "struct tick { short b; } other; struct book { int c; } book;" });
  await here.exec("cc", "-g", "a.c", "b.c");
  const message = '2 different types named "tick" (4 bytes in a.c, 2 bytes in b.c)';
  await expect(importSchema(here.path("a.out"), { types: ["tick"] })).rejects.toThrow(message);
  expect((await importSchema(here.path("a.out"))).warnings).toEqual([expect.stringContaining(message)]);
});

test("a name in a binary stays text", async () => {
  const here = project({ "tick.c": SOURCE });
  await here.exec("cc", "-g", "tick.c");
  const bytes = here.read("a.out");
  bytes.write('\u001b"}\ntopics: &a', bytes.indexOf("a_long_field_name"));
  here.write("a.out", bytes);
  const yaml = await here.import(["a.out"]);
  expectNoControls(yaml);
  expect(parse(yaml).records.tick.fields).toEqual({ topics_aame: "i32" });
});

test("a terminal is shown how far the reading has got, and the line is then cleared", async (context) => {
  requireTools(context, "script");
  const fields = Array.from({ length: 5000 }, (_, index) => `f${index}`).join();
  const here = project({
    "wide.c": `static struct wide { int ${fields}; } wide __attribute__((used));`,
    "tick.c": SOURCE,
  });
  await here.exec("cc", "-g", "-c", "wide.c");
  await here.exec("cc", "-g", "tick.c", ...Array(40).fill("wide.o"));
  const call = `"$NODE" "$CLI" import a.out --type tick -o tick.yaml`;
  const env = { ...process.env, NODE: process.execPath, CLI: projectPath("dist/cli/main.js") };
  const shown = await start("script", ["-qec", call, "/dev/null"], { cwd: here.folder, env }).succeeded();
  expect(shown).toMatch(/reading a\.out: \d+%/);
  expect(shown).toContain("\u001b[2Kwrote tick.yaml");
});
