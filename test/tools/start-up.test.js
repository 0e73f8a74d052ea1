// The cache of generated code, and what each command loads.
import {
  chmodSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  truncateSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { cachedCode } from "../../dist/tools/open/code-cache.js";
import { workspace } from "../support/cli.js";
import { scratchFolder } from "../support/scratch.js";

const TICK = "records: { Tick: { fields: { id: u8 } } }";

function emptyCache(home = scratchFolder()) {
  vi.stubEnv("XDG_CACHE_HOME", home);
  onTestFinished(() => vi.unstubAllEnvs());
  const folder = join(home, "layoutgen");
  return { home, folder, entries: () => readdirSync(folder).map((name) => join(folder, name)) };
}

const code = (inputs, made) => cachedCode(inputs, async () => made);

test("the compiler is loaded only for a schema that is new, an import's change included", async () => {
  const { home } = emptyCache();
  const { start, write } = workspace({ "s.yaml": "imports: [tick.yaml]", "tick.yaml": TICK, data: "\x07" });
  async function run(...args) {
    const { stdout, stderr } = await start(args, {
      env: { ...process.env, XDG_CACHE_HOME: home, NODE_DEBUG: "esm,module" },
    }).exited;
    return {
      stdout,
      loads: ["commander", "ajv", "ts-morph", "@mcap/core", "apache-arrow", "parquet-wasm"].filter((name) =>
        stderr.includes(`node_modules/${name}/`),
      ),
    };
  }
  const decode = () => run("decode", "s.yaml", "Tick", "data");
  expect(await decode()).toEqual({ stdout: '{"id":7}\n', loads: ["commander", "ajv", "ts-morph"] });
  expect(await decode()).toEqual({ stdout: '{"id":7}\n', loads: ["commander", "ajv"] });
  write("tick.yaml", TICK.replace("id", "serial"));
  expect((await decode()).stdout).toBe('{"serial":7}\n');
  const loadsFor = async (format) =>
    (await run("decode", "s.yaml", "Tick", "data", "--format", format)).loads.filter((name) =>
      /arrow|parquet/.test(name),
    );
  expect(await Promise.all(["arrow", "parquet"].map(loadsFor))).toEqual([
    ["apache-arrow"],
    ["apache-arrow", "parquet-wasm"],
  ]);
  for (const option of ["--version", "--help"]) expect((await run(option)).loads).toEqual(["commander"]);
});

test("entries are private, and one that is damaged or under another key is made anew", async () => {
  const { folder, entries } = emptyCache();
  expect([await code(["a"], "first"), await code(["a"], "second")]).toEqual(["first", "first"]);
  const [entry] = entries();
  expect([folder, entry].map((path) => statSync(path).mode & 0o777)).toEqual([0o700, 0o600]);
  const sound = readFileSync(entry, "utf8");
  await code(["b"], "other");
  const other = readFileSync(entries().find((path) => path !== entry));
  for (const damaged of ["", sound.slice(0, -1), `${sound};`, other]) {
    writeFileSync(entry, damaged);
    expect([await code(["a"], "first"), readFileSync(entry, "utf8")]).toEqual(["first", sound]);
  }
});

test("what others could have written is not used", async () => {
  const { folder, entries } = emptyCache();
  await code(["a"], "first");
  chmodSync(entries()[0], 0o666);
  expect(await code(["a"], "second")).toBe("second");
  chmodSync(folder, 0o777);
  expect(await code(["a"], "third")).toBe("third");
  chmodSync(folder, 0o700);
  symlinkSync(folder, emptyCache().folder);
  expect(await code(["a"], "fourth")).toBe("fourth");
});

test("a cache that cannot be made or written only costs time", async () => {
  emptyCache(workspace({ file: "" }).path("file"));
  expect(await code(["a"], "first")).toBe("first");

  const { entries } = emptyCache();
  await code(["a"], "first");
  const [entry] = entries();
  const { folder } = emptyCache();
  mkdirSync(join(folder, entry.split("/").at(-1)), { recursive: true, mode: 0o700 });
  expect([await code(["a"], "second"), readdirSync(folder).length]).toEqual(["second", 1]);
});

test("it stays within its size, and keeps the newest", async () => {
  const { entries } = emptyCache();
  await code(["a"], "first");
  truncateSync(entries()[0], 64 * 2 ** 20);
  utimesSync(entries()[0], 1, 1);
  await code(["b"], "second");
  expect([entries().length, await code(["b"], "third")]).toEqual([1, "second"]);
});
