import { spawnSync } from "node:child_process";

/** Skips the test with a printed reason, or fails it under CI, where everything must be installed. */
export function skipUnless(context, available, reason) {
  if (available) return;
  if (process.env.CI) throw new Error(`${reason}, and CI is set`);
  console.warn(`skipped "${context.task.name}": ${reason}`);
  context.skip(reason);
}

export function requireTools(context, ...tools) {
  for (const tool of tools) {
    const found = spawnSync("sh", ["-c", 'command -v "$0"', tool]).status === 0;
    skipUnless(context, found, `${tool} is not installed`);
  }
}
