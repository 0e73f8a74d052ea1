import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { expect, onTestFinished, vi } from "vitest";
import { projectPath } from "./scratch.js";

/**
 * Starts a process that is killed when the test ends. `output` grows as it prints, `exited` gives
 * `{ code, signal, stdout, stderr }`, and `succeeded()` gives the output of one that must exit with 0.
 */
export function start(command, args = [], { input, ...options } = {}) {
  const child = spawn(command, args.map(String), options);
  const output = { stdout: "", stderr: "" };
  for (const stream of ["stdout", "stderr"]) {
    child[stream]?.setEncoding("utf8").on("data", (text) => (output[stream] += text));
  }
  // A process may exit without reading all of its input.
  if (input !== undefined) child.stdin.on("error", () => {}).end(input);
  const exited = once(child, "close").then(([code, signal]) => ({ code, signal, ...output }));
  onTestFinished(async () => {
    child.kill("SIGKILL");
    await exited;
  });
  return {
    child,
    output,
    exited,
    printed: (text) =>
      vi.waitFor(() => expect(output.stdout + output.stderr).toMatch(text), { timeout: 60_000, interval: 5 }),
    peakMegabytes: () => /VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${child.pid}/status`, "utf8"))[1] / 1024,
    async succeeded() {
      const { code, signal, stdout, stderr } = await exited;
      expect(signal ?? code, stderr).toBe(0);
      return stdout;
    },
  };
}

/** Runs an ES module given as text. It can import `layoutgen/…`, and finds its arguments from `process.argv[1]`. */
export const startScript = (source, args = [], options = {}) =>
  start(process.execPath, ["--input-type=module", "--eval", source, "--", ...args], { cwd: projectPath(), ...options });

export const startCli = (args, options) => start(process.execPath, [projectPath("dist/cli/main.js"), ...args], options);
