// Where tables go. A file is written under another name, and gets its own only when all of them are whole.
import { randomBytes } from "node:crypto";
import { createWriteStream, mkdirSync, openSync, realpathSync, renameSync, rmdirSync, rmSync, statSync } from "node:fs";
import type { Stats } from "node:fs";
import { join } from "node:path";
import type { Writable } from "node:stream";
import { finished } from "node:stream/promises";
import { attempt, causeOf, OptionError, reworded } from "../../generator/common/failure.js";
import { LayoutError } from "../../runtime/records/index.js";
import { Sink } from "./sink.js";

/** The path of a file, or of a folder for several tables, or a stream, which stays open. */
export type TableOutput = string | Writable;

export interface OutputOptions {
  /** Of the files in a folder. */
  readonly extension: string;
  readonly force: boolean;
  /** The path that is being read, if there is one. */
  readonly input: string | undefined;
}

interface Target {
  readonly path: string;
  /** False for a pipe or a device, which is written as it is. */
  readonly isFile: boolean;
  draft?: string;
  stream?: Writable;
}

const statusOf = (path: string): Stats | undefined =>
  attempt(`write ${path}`, () => statSync(path, { throwIfNoEntry: false }));

export class Outputs {
  private readonly output: TableOutput;
  private readonly options: OutputOptions;
  private readonly targets = new Map<string, Target>();
  private madeFolder: string | undefined;

  /** Refuses at once what it must not write. */
  constructor(output: TableOutput, names: readonly string[], options: OutputOptions) {
    this.output = output;
    this.options = options;
    const found = typeof output === "string" ? statusOf(output) : undefined;
    if (names.length > 1 && (typeof output !== "string" || (found && !found.isDirectory()))) {
      const where = typeof output === "string" ? `${output} is no folder` : "a stream holds only one";
      throw new OptionError(
        (option) =>
          `each case has its own table, and ${where}; name a folder, or give ${option("case")}, one of ${names.join(", ")}`,
      );
    }
    if (typeof output !== "string") return;
    const isFolder = names.length > 1 || found?.isDirectory() || output.endsWith("/");
    for (const name of names) {
      this.targets.set(name, this.targetAt(isFolder ? join(output, `${name}.${options.extension}`) : output));
    }
    if (isFolder && !found) this.madeFolder = attempt(`write ${output}`, () => (mkdirSync(output), output));
  }

  /** Whether nobody sees what is written before `commit`. */
  get areFiles(): boolean {
    return typeof this.output === "string" && [...this.targets.values()].every(({ isFile }) => isFile);
  }

  open(name: string): Sink {
    if (typeof this.output !== "string") return new Sink(this.output, "the output");
    const target = this.targets.get(name)!;
    const { path, isFile } = target;
    const draft = isFile ? `${path}.${randomBytes(4).toString("hex")}.partial` : undefined;
    // A file that is replaced may have been private.
    const mode = (statusOf(path)?.mode ?? 0o666) & 0o777;
    const fd = attempt(`write ${path}`, () => (draft ? openSync(draft, "wx", mode) : openSync(path, "a")));
    // The sink learns of a failure from its write.
    const stream = createWriteStream("", { fd }).on("error", () => undefined);
    Object.assign(target, { draft, stream });
    return new Sink(stream, path);
  }

  async close(name: string): Promise<void> {
    const { stream, path } = this.targets.get(name) ?? {};
    try {
      if (stream) await finished(stream.end());
    } catch (error) {
      throw reworded(error, `cannot write ${path}: ${causeOf(error)}`);
    }
  }

  /** Once each has been closed. */
  commit(): void {
    const files = [...this.targets.values()].filter(({ isFile }) => isFile);
    for (const { path } of files) this.targetAt(path);
    for (const { draft, path } of files) attempt(`write ${path}`, () => renameSync(draft!, path));
    this.targets.clear();
    this.madeFolder = undefined;
  }

  /** Removes whatever has not been committed. */
  discard(): void {
    for (const { stream, draft } of this.targets.values()) {
      stream?.destroy();
      if (draft) rmSync(draft, { force: true });
    }
    try {
      if (this.madeFolder) rmdirSync(this.madeFolder);
    } catch {
      // Someone else has put a file in it.
    }
  }

  private targetAt(path: string): Target {
    const { force, input } = this.options;
    const found = statusOf(path);
    if (!found?.isFile()) return { path, isFile: !found };
    const read = input === undefined ? undefined : statusOf(input);
    if (read?.ino === found.ino && read.dev === found.dev) {
      throw new LayoutError("INVALID_ARGUMENT", `${path} is the input; choose another name`);
    }
    if (force) return { path: realpathSync(path), isFile: true };
    throw new OptionError((option) => `${path} exists; choose another name, or add ${option("force")}`, "FILE_EXISTS");
  }
}
