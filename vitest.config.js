import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";

/** Schemas, records and rings, in one process. */
const QUICK = [
  "test/schema/*.test.js",
  "test/records/{cases,kept-views,limits,pitfalls,raw-bytes}.test.js",
  "test/rings/{commit-by-length,conformance,dialects,headers,indexed,legal-kinds,order,overwriting,reading,ring-header,vectors,writing}.test.js",
];
/** Sanitizers, models, other compilers and long runs. */
const SLOW = ["test/**/*.slow.test.js"];
/** These have configurations of their own. */
const APART = ["test/package/**", "test/soak/**"];

// Tests and the processes they start share one copy of the built runtime, loaded by Node itself.
export const shared = {
  server: { deps: { external: [/\/dist\//, /\/\.scratch\//, /\/layoutgen-test-/] } },
  // The tools' cache of generated code stays out of the user's own.
  env: { XDG_CACHE_HOME: fileURLToPath(new URL(".scratch/cache", import.meta.url)) },
};

const tier = (name, include, exclude) => ({
  test: {
    ...shared,
    name,
    include,
    exclude: [...APART, ...exclude],
    testTimeout: name === "slow" ? 600_000 : 120_000,
    hookTimeout: name === "slow" ? 600_000 : 120_000,
  },
});

export default defineConfig({
  test: {
    globalSetup: "test/support/build.js",
    // The default leaves one core idle, which on a small machine is half of them.
    maxWorkers: "100%",
    projects: [
      tier("quick", QUICK, SLOW),
      tier("standard", ["test/**/*.test.js"], [...QUICK, ...SLOW]),
      tier("slow", SLOW, []),
    ],
  },
});
