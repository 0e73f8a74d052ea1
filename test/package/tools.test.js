// Follows each section of docs/installing.md in a project of its own.
import { readdirSync, readFileSync } from "node:fs";
import { expect, inject, test } from "vitest";
import { requireTools } from "../support/tools.js";
import { openInChromium } from "./browser.js";
import { codeBlocks } from "../support/pages.js";
import { follow, userFolder } from "./user.js";

let installed;

/** A project that has followed the page's start, and then the section. */
async function after(heading) {
  const { blocks } = codeBlocks("docs/installing.md");
  const blocksUnder = (name) => blocks.filter(({ section }) => section === name);
  if (!installed) {
    const first = userFolder();
    first.write("package.json", '{ "type": "module" }');
    await first.sh(`npm install typescript@5 @types/node@20 ${inject("tarball")}`);
    await follow(first, blocksUnder(""));
    installed = first;
  }
  const user = userFolder();
  await user.sh(`cp -a "${installed.folder}/." .`);
  if (heading) await follow(user, blocksUnder(heading));
  return user;
}

test.for(["Jest", "CommonJS", "pnpm", "Bun and Deno", "Other processors"])("the section %s works", async (heading) => {
  await after(heading);
});

test("esbuild's bundles work, and one that cannot reach the addon says so", async () => {
  const user = await after("esbuild");
  for (const bundle of ["main.mjs", "main.cjs"]) {
    await expect(user.sh(`node out/${bundle}`)).rejects.toThrow(/cannot be bundled.*LAYOUTGEN_ADDON/);
  }
});

test("Vite builds a page whose ring reaches a Web Worker, and leaves topics out of one that has none", async (context) => {
  requireTools(context, "chromium");
  const user = await after("Vite and browsers");
  const withRing = await openInChromium(user.path("dist"), user.path("profile"));
  await withRing.printed("the prices add up to 50005000");

  user.write(
    "page.ts",
    `import { Tick } from "./generated/market.js";
     console.log("the symbol is " + Tick.decode(Tick.encode({ id: 1n, price: 2, symbol: "é" })).symbol);`,
  );
  expect(await user.sh("npx vite build 2>&1")).not.toMatch(/externalized/);
  const [script, ...others] = readdirSync(user.path("dist/assets"));
  expect(others).toEqual([]);
  const carried = readFileSync(user.path(`dist/assets/${script}`), "utf8");
  expect(carried).not.toMatch(/RING_|Atomics|layoutgen-test/);
  expect(carried.length).toBeLessThan(32_000);
  await (await openInChromium(user.path("dist"), user.path("another-profile"))).printed("the symbol is é");
});

test("the prebuilt addon needs no newer system than the page says", async (context) => {
  requireTools(context, "readelf");
  const needs = await (await after()).sh("readelf --version-info node_modules/layoutgen/prebuilds/*/*.node");
  const inOrder = new Intl.Collator("en", { numeric: true }).compare;
  for (const limit of ["GLIBC_2.28", "GLIBCXX_3.4.21"]) {
    const versions = needs.match(new RegExp(`${limit.split("_")[0]}_[\\d.]+`, "g"));
    expect(versions.filter((version) => inOrder(version, limit) > 0)).toEqual([]);
  }
});

test("an addon that was built for a newer system is named as that", async () => {
  const user = await after();
  await user.sh("sed -i 's/GLIBCXX_3.4.21/GLIBCXX_9.9.99/' node_modules/layoutgen/prebuilds/*/*.node");
  await expect(user.sh("node main.js")).rejects.toThrow(/GLIBCXX_9.9.99.*built for a newer system/);
});

test("with musl, the prebuilt addon is passed over, and the error says how to build one", async () => {
  // node-gyp-build takes LIBC for the system's own.
  await expect((await after()).sh("LIBC=musl node main.js")).rejects.toThrow(/not built.*npm rebuild layoutgen/);
});
