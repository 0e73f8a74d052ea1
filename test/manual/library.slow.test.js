import { test } from "vitest";
import { followPage } from "../support/manual.js";

test("the page on the library works as it is written", () => followPage("docs/library.md"));
