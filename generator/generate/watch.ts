// Watching polls by path. That follows saves by rename, symbolic links, files that do not exist yet, and mounts that
// send no events, none of which a watch on an inode does.
import { statSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { causeOf } from "../common/failure.js";
import { SchemaError } from "../schema-error.js";
import { findSchemas } from "./find-schemas.js";
import { type Generated, generateNoting, type GenerateOptions } from "./generate.js";

const POLL_MS = 150;

/** What `watch` takes. */
export interface WatchOptions extends GenerateOptions {
  /** Ends the watch. */
  readonly signal?: AbortSignal | undefined;
}

/** Generates now, and again after each change to a schema or an import. It yields each result, or else its error. */
export async function* watch(
  inputs: string | readonly string[],
  { signal, ...options }: WatchOptions = {},
): AsyncGenerator<Generated | Error, void> {
  const paths = [inputs].flat();
  const listing = (): string => outcomeOf(() => findSchemas(paths).join("\0"));
  let read = new Map<string, string>();
  while (!signal?.aborted) {
    // Stamps are taken before the files are read, so a save during the run starts another.
    const listed = listing();
    const before = new Map([...paths, ...read.keys()].map((path) => [path, stampOf(path)]));
    const stamps = (read = new Map<string, string>());
    const note = (path: string): void => void stamps.set(path, before.get(path) ?? stampOf(path));
    yield await generateNoting(paths, options, note).catch((error: Error) => {
      if (error instanceof SchemaError) error.files.forEach(note);
      return error;
    });
    do await sleep(POLL_MS);
    while (!signal?.aborted && listing() === listed && [...stamps].every(([path, stamp]) => stampOf(path) === stamp));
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
