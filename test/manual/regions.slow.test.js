import { test } from "vitest";
import { followPage } from "../support/manual.js";
import { requireTools } from "../support/tools.js";

test.for(["docs/regions.md", "docs/table-format.md", "docs/ring-format.md"])(
  "every example in %s works",
  (page, context) => {
    requireTools(context, "cc");
    return followPage(page);
  },
);
