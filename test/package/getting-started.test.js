import { existsSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { codeBlocks } from "../support/pages.js";
import { userFolder } from "./user.js";

/** A scratch ring's name is longer than the page's, so the YAML that holds it takes several lines. */
const unfolded = (text) => text.replace(/[{},\s]+/g, " ").trim();

test("every command of the getting-started page works, and prints what the page shows", async () => {
  const user = userFolder();
  const { blocks, rename } = codeBlocks("docs/getting-started.md");
  let printed;
  for (const { language, code, file } of blocks) {
    if (file) user.write(file, code);
    else if (language === "text") expect(unfolded(printed)).toContain(unfolded(code));
    else {
      expect(language).toBe("sh");
      printed = "";
      for (const line of code.trim().split("\n")) {
        printed += await user.sh(line);
        if (existsSync(user.path("layout.yaml"))) {
          user.write("layout.yaml", rename(readFileSync(user.path("layout.yaml"), "utf8")));
        }
      }
    }
  }
  expect(printed).toContain('"symbol":"AAPL"');
});
