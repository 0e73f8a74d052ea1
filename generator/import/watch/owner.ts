// The ring's own code, running in a child process on scratch memory. support/import/driver.c is the other side.
import { type ChildProcess, spawn } from "node:child_process";
import { closeSync, ftruncateSync, openSync, readSync, rmSync, writeFileSync, writeSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import type { Duplex } from "node:stream";
import { readFailure } from "../../source/read-text.js";
import { ImportError } from "../import-error.js";
import type { Marks } from "./marks.js";
import { type Access, bytesOf, type Trace, valueIn, type Word } from "./trace.js";

export interface Outcome {
  /** `refused` is full or empty, and `wrong` is a pop that gave another record. */
  readonly end: "done" | "refused" | "waiting" | "wrong";
  /** How many calls succeeded. */
  readonly count: number;
  readonly trace: Trace;
}

export interface CallOptions {
  /** Of each record, or 0 for the lengths that vary. Default: the whole record. */
  readonly length?: number;
  readonly isWatched?: boolean;
  /** How long a call may get nowhere before it is taken to be waiting, in ms. */
  readonly patience?: number;
}

export interface Setting {
  readonly program: string;
  readonly folder: string;
  /** Of the ring's memory. */
  readonly size: number;
  readonly marks: Marks;
  readonly hasPop: boolean;
  /** Whether `push` takes a length. */
  readonly takesLength: boolean;
  readonly signal: AbortSignal | undefined;
}

/** For a call that may well wait, one that should not, and `init`. */
export const PATIENCE = { brief: 20, usual: 1000, init: 5000 };
/** For a command, whatever its calls do. */
const TIME_LIMIT_MS = 60_000;
const LONGEST_OUTPUT = 4000;

export const isOwnersFault = (error: unknown): error is ImportError =>
  error instanceof ImportError && (error.code === "OWNER_CRASHED" || error.code === "OWNER_HUNG");

function littleEndian(decimal: string): Buffer {
  const bytes = Buffer.alloc(8);
  bytes.writeBigUInt64LE(BigInt(decimal));
  return bytes;
}

/** One run of the driver. */
class Run {
  canStep = false;
  readonly #child: ChildProcess;
  readonly #channel: Duplex;
  readonly #lines: AsyncIterator<string>;
  /** How it ended, as in "died of SIGSEGV". */
  readonly #ending: Promise<string>;
  #output = "";

  constructor({ program, folder, marks, signal }: Setting, memory: string) {
    const args = [memory, join(folder, "records"), String(marks.size), String(marks.period)];
    // A group of its own, so that whatever the owner's code starts ends with it.
    this.#child = spawn(program, args, { cwd: folder, stdio: ["ignore", "pipe", "pipe", "pipe"], detached: true });
    this.#channel = (this.#child.stdio[3] as Duplex).on("error", () => {});
    const lines = createInterface(this.#channel).on("error", () => {});
    this.#lines = lines[Symbol.asyncIterator]();
    for (const stream of [this.#child.stdout!, this.#child.stderr!]) {
      stream.on("data", (text: Buffer) => (this.#output = (this.#output + text.toString()).slice(-LONGEST_OUTPUT)));
    }
    const kill = (): void => this.#kill();
    signal?.addEventListener("abort", kill);
    this.#child.on("exit", kill);
    this.#ending = new Promise<string>((resolve) => {
      this.#child.on("error", (error) => resolve(`could not be run (${readFailure(error)})`));
      this.#child.on("close", (code, cause) => resolve(cause ? `died of ${cause}` : `exited with ${code}`));
    }).finally(() => signal?.removeEventListener("abort", kill));
  }

  async command(option: string, line: string): Promise<Outcome> {
    const trace: Access[] = [];
    let hint = "";
    let isLate = false;
    const timer = setTimeout(() => ((isLate = true), this.#kill()), TIME_LIMIT_MS);
    this.#channel.write(`${line}\n`);
    try {
      for (;;) {
        const next = await this.#lines.next().catch(() => undefined);
        if (!next || next.done) break;
        const [word, first, before, after] = next.value.split(" ") as [string, string, string, string];
        const at = Number(first);
        if (word === "load") trace.push({ at });
        else if (word === "store") trace.push({ at, changes: [] });
        else if (word === "word")
          trace.at(-1)!.changes!.push({ at, before: littleEndian(before), after: littleEndian(after) });
        else if (word === "steps") this.canStep = at === 1;
        else if (word === "outside")
          hint = ` at byte ${at}, past the ring's memory; if its slots follow its struct, give --size`;
        else return { end: word as Outcome["end"], count: at, trace };
      }
    } finally {
      clearTimeout(timer);
    }
    const ending = await this.stop();
    if (isLate) throw new ImportError(`${option} took more than a minute`, "OWNER_HUNG", this.#output);
    throw new ImportError(`${option} ${ending}${hint}`, "OWNER_CRASHED", this.#output);
  }

  stop(): Promise<string> {
    this.#kill();
    return this.#ending;
  }

  #kill(): void {
    try {
      if (this.#child.pid !== undefined) process.kill(-this.#child.pid, "SIGKILL");
    } catch {
      // It has ended already.
    }
  }
}

export class Owner {
  readonly setting: Setting;
  readonly marks: Marks;
  /** The file that is the ring's memory. It is a new one after each `restart`. */
  readonly path: string;
  /** What `pop` does on an empty ring, once `tryPopOnEmpty` has seen it. */
  popOnEmpty: Outcome["end"] | undefined;
  #descriptor: number | undefined;
  #run: Run | undefined;

  constructor(setting: Setting) {
    this.setting = setting;
    this.marks = setting.marks;
    this.path = join(setting.folder, "memory");
    writeFileSync(join(setting.folder, "records"), setting.marks.file);
  }

  /** Whether traces have loads, and each store by itself. */
  get canStep(): boolean {
    return this.#run!.canStep;
  }

  /** A new process, on new memory that `--init` has been run on. */
  async restart(): Promise<void> {
    await this.close();
    this.#descriptor = openSync(this.path, "wx+", 0o600);
    ftruncateSync(this.#descriptor, this.setting.size);
    this.#run = new Run(this.setting, this.path);
    const { end } = await this.#call("init", 0, 1, { patience: PATIENCE.init });
    if (end === "waiting")
      throw new ImportError(`--init did not return within ${PATIENCE.init / 1000} s`, "OWNER_HUNG");
  }

  /** Pushes the records from `first` on, until one is refused or waits. */
  push(first: number, count: number, options: CallOptions = {}): Promise<Outcome> {
    return this.#call("push", first, count, options);
  }

  /** Pops, and compares with the records from `first` on. */
  pop(first: number, count: number, options: CallOptions = {}): Promise<Outcome> {
    return this.#call("pop", first, count, options);
  }

  async tryPopOnEmpty(): Promise<void> {
    if (!this.setting.hasPop) return;
    await this.restart();
    const { end } = await this.pop(0, 1, { patience: PATIENCE.brief });
    // A call that was only slow ends soon after.
    const later = end === "waiting" ? await this.#finish(2 * PATIENCE.brief) : undefined;
    this.popOnEmpty = later?.end ?? end;
  }

  /** Whether the call that was left waiting has now succeeded. */
  async finish(patience = PATIENCE.usual): Promise<boolean> {
    return (await this.#finish(patience)).end === "done";
  }

  /** What lies outside the memory reads as zeros. */
  read(at: number, size: number): Buffer {
    const bytes = Buffer.alloc(size);
    const before = Math.min(size, Math.max(0, -at));
    readSync(this.#descriptor!, bytes, before, size - before, Math.max(0, at));
    return bytes;
  }

  write(at: number, bytes: Uint8Array): void {
    writeSync(this.#descriptor!, bytes, 0, bytes.length, at);
  }

  get(word: Word): bigint {
    return valueIn(this.read(word.at, word.size), word, word.at);
  }

  set(word: Word, value: bigint): void {
    this.write(word.at, bytesOf(word, value));
  }

  async close(): Promise<void> {
    await this.#run?.stop();
    if (this.#descriptor !== undefined) closeSync(this.#descriptor);
    this.#run = this.#descriptor = undefined;
    rmSync(this.path, { force: true });
  }

  #finish(patience: number): Promise<Outcome> {
    return this.#run!.command("a call that was waiting", `finish 0 0 0 0 ${patience}`);
  }

  #call(name: string, first: number, count: number, options: CallOptions): Promise<Outcome> {
    const { length = this.marks.size, isWatched = false, patience = PATIENCE.usual } = options;
    this.setting.signal?.throwIfAborted();
    return this.#run!.command(`--${name}`, `${name} ${first} ${count} ${length} ${Number(isWatched)} ${patience}`);
  }
}
