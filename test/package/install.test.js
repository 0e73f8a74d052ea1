import { existsSync } from "node:fs";
import { expect, inject, test } from "vitest";
import { start } from "../support/processes.js";
import { projectPath } from "../support/scratch.js";
import { skipUnless } from "../support/tools.js";
import { codeBlocks } from "../support/pages.js";
import { userFolder } from "./user.js";

const tarball = inject("tarball");

async function install(what) {
  const user = userFolder();
  user.write("package.json", '{ "type": "module" }');
  await user.sh(`npm install tsx ${what}`);
  return user;
}

const SENSOR = (name) => `
  #include <fcntl.h>
  #include <sys/mman.h>
  #include <unistd.h>
  #include "sensor.h"
  int main(void) {
    int fd = shm_open("${name}", O_CREAT | O_RDWR, 0600);
    if (ftruncate(fd, sizeof(struct ring)) != 0) return 1;
    struct ring *ring = mmap(0, sizeof *ring, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    ring->slots[0] = (struct sample){7, 21.5};
    ring->head = 1;
    for (int waits = 0; ring->tail == 0; usleep(10000)) if (++waits == 6000) return 1;
  }`;

async function runReadme(user) {
  const { blocks, rename } = codeBlocks("README.md");
  const [header, generate, reader, schema] = blocks;
  for (const { file, code } of [header, reader, schema]) user.write(file, code);
  user.write("sensor.c", SENSOR(rename("/samples")));
  await user.sh(`${generate.code}\ncc sensor.c -o sensor && npx layoutgen market.yaml --lang ts,c,rust`);
  // That ring has no shutdown flag, so its reader runs until it is stopped.
  expect(await user.sh("node --import tsx read.ts & trap 'kill $!' EXIT; ./sensor")).toBe("7 21.5\n");
}

test.for([
  ["the tarball", tarball, false],
  ["the tarball, with no scripts", `--ignore-scripts ${tarball}`, false],
  ["a git URL", `git+file://${inject("checkout")}`, true],
])("the README's code runs after installing from %s", async ([, what, compiles]) => {
  const user = await install(what);
  expect(existsSync(user.path("node_modules/layoutgen/build"))).toBe(compiles);
  expect(existsSync(user.path("node_modules/layoutgen/CHANGELOG.md"))).toBe(true);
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
  skipUnless(context, process.env.NEWER_NODES, "NEWER_NODES does not name the programs of newer Nodes");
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
