import { onTestFinished } from "vitest";
import { toLines } from "../support/cli.js";

/** Every value that `tail` or `decode` gives. */
export async function all(steps, found = []) {
  for await (const step of steps) found.push(...step);
  return found;
}

export const linesOf = (values) => [Buffer.from(toLines(values))];

/** Runs a tool in this process until the test ends. It gets its `signal` and callbacks, which fill the lists here. */
export function running(tool) {
  const controller = new AbortController();
  const [losses, notices] = [[], []];
  const job = { losses, notices, progress: undefined };
  let onStart;
  const started = new Promise((resolve) => (onStart = resolve));
  job.done = tool({
    signal: controller.signal,
    onLoss: (loss) => void losses.push(loss),
    onNotice({ message }) {
      notices.push(message);
      if (/^(recording|forwarding|replaying)/.test(message)) onStart();
    },
    onProgress: (progress) => void (job.progress = progress),
  });
  job.started = Promise.race([started, job.done]);
  job.started.catch(() => {});
  job.stop = () => {
    controller.abort();
    return job.done;
  };
  onTestFinished(() => job.stop().catch(() => {}));
  return job;
}
