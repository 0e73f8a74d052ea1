import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { format, resolveConfig } from "prettier";

/** Writes a file as Prettier would leave it. With --check it only compares, and a difference fails the process. */
export async function writeFormatted(path, content) {
  const text = await format(content, { ...(await resolveConfig(path)), filepath: path });
  if (!process.argv.includes("--check")) writeFileSync(path, text);
  else if (!existsSync(path) || readFileSync(path, "utf8") !== text) {
    console.error(`${path} is out of date`);
    process.exitCode = 1;
  }
}
