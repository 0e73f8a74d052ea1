import { randomUUID } from "node:crypto";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";

/** A path in the project, such as `projectPath("test/vectors")`. */
export const projectPath = (path = "") => fileURLToPath(new URL(`../../${path}`, import.meta.url));

function removedAfterTest(path) {
  onTestFinished(() => rmSync(path, { recursive: true, force: true }));
  return path;
}

/** A new folder that is removed when the test ends. */
export const scratchFolder = () => removedAfterTest(mkdtempSync(join(tmpdir(), "layoutgen-test-")));

/** An unused POSIX shared-memory name and its path. Whatever is there is removed when the test ends. */
export function scratchRing() {
  const name = `/layoutgen-test-${randomUUID()}`;
  return { name, path: removedAfterTest(`/dev/shm${name}`) };
}
