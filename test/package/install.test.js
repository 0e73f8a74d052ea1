import { existsSync } from "node:fs";
import { expect, inject, test } from "vitest";
import { start } from "../support/processes.js";
import { projectPath } from "../support/scratch.js";
import { skipUnless } from "../support/tools.js";
import { codeBlocks, userFolder } from "./user.js";

const tarball = inject("tarball");

async function install(what) {
  const user = userFolder();
  user.write("package.json", '{ "type": "module" }');
  await user.sh(`npm install tsx ${what}`);
  return user;
}

async function runReadme(user) {
  const [schema, generate, reader] = codeBlocks("README.md").blocks;
  user.write(schema.file, schema.code);
  user.write(reader.file, reader.code);
  await user.sh(generate.code);
  user.write("feed.jsonl", '{"id":"1","price":101.5,"qty":10,"symbol":"AAPL"}\n');
  const printed = await user.sh(
    "npx tsx read.ts & npx layoutgen publish market.yaml Ticks --shutdown < feed.jsonl; wait $!",
  );
  expect(printed).toBe("AAPL 101.5\n");
}

test.for([
  ["the tarball", tarball, false],
  ["the tarball, with no scripts", `--ignore-scripts ${tarball}`, false],
  ["a git URL", `git+file://${inject("checkout")}`, true],
])("the README's code runs after installing from %s", async ([, what, compiles]) => {
  const user = await install(what);
  expect(existsSync(user.path("node_modules/layoutgen/build"))).toBe(compiles);
  await runReadme(user);
});

test("where the prebuilt addon does not fit, a ring says so, and a rebuild compiles one", async () => {
  const user = await install(`--ignore-scripts ${tarball}`);
  await user.sh("rm -r node_modules/layoutgen/prebuilds && npx layoutgen init && npx layoutgen layout.yaml");
  await expect(user.sh("npx layoutgen inspect layout.yaml Ticks")).rejects.toThrow(/npm rebuild layoutgen/);
  await user.sh("npm rebuild layoutgen");
  await runReadme(user);
});

test("generated files run under Node's own type stripping", async (context) => {
  skipUnless(context, process.env.NEWER_NODES, "NEWER_NODES does not name the programs of Node 22 and 24");
  const user = await install(tarball);
  user.write("tick.yaml", "records: { Tick: { fields: { id: u64 } } }");
  user.write(
    "feed.yaml",
    "imports: [tick.yaml]\ntopics: { Ticks: { payload: Tick, shm_ring: { path: ring, on_overflow: fail } } }",
  );
  user.write(
    "main.ts",
    `import { Ticks } from "./generated/feed.ts";
     (await Ticks.openWriter()).publish({ id: 7n });
     (await Ticks.openReader()).poll((tick: { id: bigint }) => console.log(tick.id));`,
  );
  await user.sh("npx layoutgen feed.yaml --import-extension ts");
  for (const node of process.env.NEWER_NODES.split(":")) expect(await user.sh(`${node} main.ts`)).toBe("7n\n");
});

test.for([
  ["publint", ["run", "--strict", tarball]],
  ["attw", ["--profile", "esm-only", tarball]],
])("%s finds nothing wrong", async ([tool, args]) => {
  const { code, stdout } = await start(projectPath(`node_modules/.bin/${tool}`), args).exited;
  expect(code, stdout).toBe(0);
});
