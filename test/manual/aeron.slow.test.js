import { test } from "vitest";
import { startDriver } from "../aeron/driver.js";
import { followPage } from "../support/manual.js";

test("the page on Aeron works as it is written", async (context) => {
  await followPage("docs/aeron.md", { AERON_DIR: (await startDriver(context)).dir });
});
