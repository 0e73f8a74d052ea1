import { defineConfig } from "vitest/config";
import base from "../../vitest.config.js";

export default defineConfig({
  test: { ...base.test, include: ["test/soak/*.test.js"], exclude: [], testTimeout: 3_600_000 },
});
