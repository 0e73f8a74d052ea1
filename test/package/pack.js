import { execFileSync } from "node:child_process";
import { cpSync, mkdtempSync, readdirSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const project = fileURLToPath(new URL("../..", import.meta.url));
const NOT_SOURCE = [".git", ".scratch", "build", "dist", "node_modules", "prebuilds"];

/** Commits and packs a copy of the working tree, since packing replaces the addon that other tests have loaded. */
export default function setup({ provide }) {
  const folder = mkdtempSync(join(tmpdir(), "layoutgen-package-"));
  const checkout = join(folder, "layoutgen");
  for (const name of readdirSync(project).filter((entry) => !NOT_SOURCE.includes(entry))) {
    cpSync(join(project, name), join(checkout, name), { recursive: true });
  }
  const run = (command, ...args) => execFileSync(command, args, { cwd: checkout, encoding: "utf8", stdio: "pipe" });
  run("git", "init");
  run("git", "add", "--all");
  run("git", "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "--no-gpg-sign", "-m", "Copy");
  symlinkSync(join(project, "node_modules"), join(checkout, "node_modules"));
  provide("checkout", checkout);
  provide("tarball", join(checkout, run("npm", "pack").trim().split("\n").at(-1)));
  return () => rmSync(folder, { recursive: true });
}
