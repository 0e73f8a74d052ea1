// Watching polls by path. That follows saves by rename, symbolic links, files that do not exist yet, and mounts that
// send no events, none of which a watch on an inode does.
import { statSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { causeOf, describeFailure } from "./failure.js";
import { say } from "./printable.js";
import { findSchemas } from "../../generator/generate/find-schemas.js";

const pollMs = 150;

/** Runs `generate` now and after each change to the inputs, or to a file that it has told `onRead` of. */
export async function watch(
  inputs: readonly string[],
  generate: (onRead: (path: string) => void) => Promise<void>,
): Promise<never> {
  const listing = (): string => outcomeOf(() => findSchemas(inputs).join("\0"));
  let read = new Map<string, string>();
  for (;;) {
    // Stamps are taken before the files are read, so a save during the run starts another.
    const listed = listing();
    const before = new Map([...inputs, ...read.keys()].map((path) => [path, stampOf(path)]));
    const stamps = (read = new Map<string, string>());
    try {
      await generate((path) => stamps.set(path, before.get(path) ?? stampOf(path)));
    } catch (error) {
      process.stderr.write(`${describeFailure(error)}\n`);
    }
    say("watching for changes");
    do await sleep(pollMs);
    while (listing() === listed && [...stamps].every(([path, stamp]) => stampOf(path) === stamp));
  }
}

function stampOf(path: string): string {
  return outcomeOf(() => {
    const { ino, size, ctimeNs } = statSync(path, { bigint: true });
    return `${ino} ${size} ${ctimeNs}`;
  });
}

/** A file or folder that cannot be read is one more state, which may change. */
function outcomeOf(look: () => string): string {
  try {
    return look();
  } catch (error) {
    return causeOf(error);
  }
}
