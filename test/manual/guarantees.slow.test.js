import { test } from "vitest";
import { followPage } from "../support/manual.js";

test("the example on the page of guarantees works", () => followPage("docs/guarantees.md"));
