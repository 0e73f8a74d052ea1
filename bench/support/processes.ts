import { execFile, execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import type { Figures } from "./suite.js";

export type Command = readonly (string | number)[];

export const projectPath = (path: string): string => fileURLToPath(new URL(`../../../${path}`, import.meta.url));

function temporary(parent: string): string {
  const folder = mkdtempSync(join(parent, "layoutgen-bench-"));
  process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** For programs. Rings go in `/dev/shm`, from which nothing may be run. */
export const buildFolder: string = temporary(tmpdir());
const ringFolder = temporary("/dev/shm");
const stopAll = new AbortController();
process.on("exit", () => stopAll.abort());
process.on("SIGINT", () => process.exit(130));

let names = 0;

/** Runs `body` with unused paths in shared memory, and removes what it leaves there. */
export async function withPaths<T>(body: (first: string, second: string) => Promise<T>): Promise<T> {
  const paths = [join(ringFolder, `${names++}`), join(ringFolder, `${names++}`)] as const;
  try {
    return await body(...paths);
  } finally {
    for (const path of paths) rmSync(path, { recursive: true, force: true });
  }
}

export function compile(source: string, ...flags: string[]): string {
  const program = join(buildFolder, `program-${names++}`);
  execFileSync("gcc", ["-std=gnu11", "-O2", "-pthread", ...flags, "-o", program, projectPath(`bench/${source}`)]);
  return program;
}

/** A script of this folder, such as `rings/consume`. */
export const script = (name: string, ...args: Command): Command => [
  process.execPath,
  projectPath(`dist/bench/${name}.js`),
  ...args,
];

/** Runs the commands side by side. Those that measure something print it as a last line of JSON. */
export async function run(...commands: Command[]): Promise<Figures> {
  const options = { signal: stopAll.signal, timeout: 120_000 };
  const outputs = await Promise.all(
    commands.map(([program, ...args]) => promisify(execFile)(String(program), args.map(String), options)),
  );
  const lines = outputs.map(({ stdout }) => stdout.trim().split("\n").at(-1)!).filter((line) => line.startsWith("{"));
  return Object.assign({}, ...lines.map((line) => JSON.parse(line) as Figures)) as Figures;
}
