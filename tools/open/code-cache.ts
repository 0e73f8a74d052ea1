// Keeps generated code between runs, since loading the compiler takes most of a second. What is kept here is run, so an
// entry counts only if nobody else could have written it, and only under the key that it was written for.
import { createHash, randomUUID } from "node:crypto";
import { lstatSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, isAbsolute, join } from "node:path";
import { packageFile } from "../../generator/package-file.js";

/** Past this, the oldest entries go. */
const MOST_BYTES = 64 * 2 ** 20;
/** What generated code depends on, beside its schema. */
const PACKAGE_FOLDERS = ["dist/generator", "dist/runtime", "dist/tools/open", "schemas"];
const HASH_LENGTH = 64;
const ENTRY = /^[\da-f]{64}(\.[\w-]+)?$/;

const hashOf = (...parts: string[]): string => createHash("sha256").update(JSON.stringify(parts)).digest("hex");

let packageHash: string | undefined;

/** By content, since npm gives every release's files one date. The code imports the runtime by its path, which counts too. */
function hashOfPackage(): string {
  const hash = createHash("sha256")
    .update(packageFile(""))
    .update(readFileSync(packageFile("package.json")));
  for (const folder of PACKAGE_FOLDERS.map(packageFile)) {
    const files = readdirSync(folder, { recursive: true, encoding: "utf8" }).filter((file) =>
      /\.(js|yaml)$/.test(file),
    );
    for (const file of files.sort()) hash.update(file).update(readFileSync(join(folder, file)));
  }
  return hash.digest("hex");
}

/** Makes nothing in another's folder, as `sudo` with the user's HOME would. */
function makeOwnFolder(path: string): void {
  if (lstatSync(path, { throwIfNoEntry: false })) return;
  makeOwnFolder(dirname(path));
  if (statSync(dirname(path)).uid === process.geteuid!()) mkdirSync(path, { recursive: true, mode: 0o700 });
}

function isPrivate(path: string, kind: "isDirectory" | "isFile"): boolean {
  const status = lstatSync(path);
  return status[kind]() && status.uid === process.geteuid!() && (status.mode & 0o077) === 0;
}

function privateFolder(): string | undefined {
  const base = process.env["XDG_CACHE_HOME"];
  const folder = join(base && isAbsolute(base) ? base : join(homedir(), ".cache"), "layoutgen");
  makeOwnFolder(folder);
  return isPrivate(folder, "isDirectory") ? folder : undefined;
}

function read(folder: string, key: string): string | undefined {
  if (!isPrivate(join(folder, key), "isFile")) return undefined;
  const text = readFileSync(join(folder, key), "utf8");
  const code = text.slice(HASH_LENGTH);
  return text.startsWith(hashOf(key, code)) ? code : undefined;
}

function write(folder: string, key: string, code: string): void {
  const draft = join(folder, `${key}.${randomUUID()}`);
  try {
    writeFileSync(draft, hashOf(key, code) + code, { flag: "wx", mode: 0o600 });
    renameSync(draft, join(folder, key));
  } finally {
    rmSync(draft, { force: true });
  }
  const entries = readdirSync(folder).flatMap((name) =>
    ENTRY.test(name) ? { path: join(folder, name), ...lstatSync(join(folder, name)) } : [],
  );
  let total = 0;
  for (const { path, size } of entries.sort((a, b) => b.mtimeMs - a.mtimeMs)) {
    if ((total += size) > MOST_BYTES) rmSync(path, { force: true });
  }
}

/** A cache that cannot be read or written only costs time. */
function ifPossible<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}

/** What `make` gives, or gave earlier for the same `inputs` in this copy of the package. */
export async function cachedCode(inputs: readonly string[], make: () => Promise<string>): Promise<string> {
  const folder = ifPossible(privateFolder);
  const key = folder && ifPossible(() => hashOf((packageHash ??= hashOfPackage()), ...inputs));
  if (!folder || !key) return make();
  const kept = ifPossible(() => read(folder, key));
  if (kept !== undefined) return kept;
  const code = await make();
  ifPossible(() => write(folder, key, code));
  return code;
}
