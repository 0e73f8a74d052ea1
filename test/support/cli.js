import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect } from "vitest";
import { startCli } from "./processes.js";
import { projectPath, scratchFolder } from "./scratch.js";

export const fixture = (file) => projectPath(`test/fixtures/schemas/${file}`);

/** A scratch folder that holds `files`, with ways to run the command line in it. */
export function workspace(files = {}) {
  const folder = scratchFolder();
  const path = (name) => join(folder, name);
  const write = (name, content) => {
    mkdirSync(dirname(path(name)), { recursive: true });
    writeFileSync(path(name), content);
  };
  for (const [name, content] of Object.entries(files)) write(name, content);
  const start = (args, options) => startCli(args, { cwd: folder, ...options });
  return {
    folder,
    path,
    write,
    start,
    /** Gives the output of a call that must succeed. */
    run: (args, options) => start(args, options).succeeded(),
    /** Gives standard error of a call that must exit with `code`, and without a stack trace. */
    async refused(code, args, options) {
      const result = await start(args, options).exited;
      expect(result.code, result.stderr).toBe(code);
      expect(result.stderr).not.toMatch(/^\s+at .*:\d+/m);
      return result.stderr;
    },
  };
}

export const parseLines = (text) =>
  text
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));
export const toLines = (values) => values.map((value) => `${JSON.stringify(value)}\n`).join("");

/** One of each kind of character that a terminal obeys: C0, DEL, C1 and a bidi override. */
export const hostileText = "\u001b[2J\u0007\u007f\u009b\u202e";
export const expectNoControls = (text) => expect(text.replaceAll("\n", "")).not.toMatch(/[\p{Cc}\p{Bidi_Control}]/u);
