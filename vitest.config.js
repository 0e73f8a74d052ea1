import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.js"],
    exclude: ["test/package/**", "test/soak/**"],
    testTimeout: 120_000,
    hookTimeout: 120_000,
    // Tests and the processes they start share one copy of the built runtime, loaded by Node itself.
    server: { deps: { external: [/\/dist\//, /\/\.scratch\//, /\/layoutgen-test-/] } },
  },
});
