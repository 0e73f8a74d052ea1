import { test } from "vitest";
import { followPage } from "../support/manual.js";

test("the page on the journal works as it is written", () => followPage("docs/journal.md"));

test("the page on monitoring works as it is written", () => followPage("docs/metrics.md"));
