import { createHash, randomUUID } from "node:crypto";
import { mkdirSync, renameSync, writeFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { toExecutable } from "../../dist/generator/emit/ts/executable.js";
import { loadSchema, parseSchema } from "../../dist/generator/load-schema.js";
import { projectPath } from "./scratch.js";

async function importGenerated(schema) {
  const code = toExecutable(schema);
  const path = projectPath(`.scratch/modules/${createHash("sha1").update(code).digest("hex")}.js`);
  mkdirSync(projectPath(".scratch/modules"), { recursive: true });
  // Test files run side by side, and another may be importing the same module.
  const draft = `${path}.${randomUUID()}`;
  writeFileSync(draft, code);
  renameSync(draft, path);
  const url = pathToFileURL(path).href;
  return { ...(await import(url)), $url: url };
}

/** The exports generated from a schema's text, and `$url`, from which another process can import them. */
export const generate = (text) => importGenerated(parseSchema(text, "test.yaml"));

/** The same for one of the files in `test/fixtures/schemas`. */
export const generateFixture = (file) => importGenerated(loadSchema(projectPath(`test/fixtures/schemas/${file}`)));
