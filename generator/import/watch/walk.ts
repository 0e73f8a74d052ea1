// Takes the owner's ring from record to record.
import { ImportError } from "../import-error.js";
import { LEAD, noLayout, type Push, type Sample, type Values } from "./observation.js";
import { isOwnersFault, type Owner, PATIENCE } from "./owner.js";
import { changedBy, type Trace, type Word } from "./trace.js";

export const noRoom = (n: number): ImportError =>
  noLayout(`--push takes no record ${n}, although all before it were consumed`);

/** The owner's ring, with a count of what has gone in and come out. */
export class Walk {
  words: readonly Word[] = [];
  /** Absent for a ring that overwrites. */
  makeRoom: ((first: number, count: number) => Promise<void>) | undefined;
  batch = Infinity;
  pushed = 0;
  readonly #owner: Owner;
  #popped = 0;
  #lastAt = 0;

  constructor(owner: Owner) {
    this.#owner = owner;
  }

  async restart(): Promise<void> {
    await this.#owner.restart();
    this.pushed = this.#popped = 0;
  }

  values(): Values {
    return new Map(this.words.map((word) => [word, this.#owner.get(word)]));
  }

  sample(n: number, at: number): Sample {
    return { n, values: this.values(), lead: this.#owner.read(at - LEAD, LEAD) };
  }

  async push(count: number): Promise<void> {
    const outcome = await this.#owner.push(this.pushed, count);
    this.pushed += outcome.count;
    if (outcome.end !== "done") throw noRoom(this.pushed);
  }

  async drain(): Promise<void> {
    await this.makeRoom?.(this.#popped, this.pushed - this.#popped);
    this.#popped = this.pushed;
  }

  async advanceTo(n: number): Promise<void> {
    for (; this.pushed < n; await this.drain()) await this.push(Math.min(this.batch, n - this.pushed));
  }

  /** Gives nothing if the ring is full. */
  async watch(length = this.#owner.marks.size): Promise<Push | undefined> {
    const owner = this.#owner;
    const n = this.pushed;
    const { end, trace } = await owner.push(n, 1, {
      length,
      isWatched: true,
      patience: n < 2 ? PATIENCE.usual : 10 * PATIENCE.brief,
    });
    const at = this.#locate(n, length, trace);
    if (n === 0 && end === "waiting")
      throw new ImportError("--push does not return on a new ring; does it need --init?", "OWNER_HUNG");
    if (n === 0 && end === "refused") {
      const hint = at === undefined ? "does it need --init?" : 'if 0 means success, end it with "== 0"';
      throw noLayout(`--push gives false or 0 on a new ring, which means full; ${hint}`);
    }
    if (end !== "done") return undefined;
    const behind = owner.read(this.#lastAt, 2 * (owner.marks.size + LEAD));
    this.pushed++;
    this.#lastAt = at ?? 0;
    return { ...this.sample(n, at ?? 0), trace, length, at, behind };
  }

  /** The payload is somewhere around a byte that was changed. */
  #locate(n: number, length: number, trace: Trace): number | undefined {
    const owner = this.#owner;
    let searchedTo = 0;
    for (const at of trace.flatMap(changedBy).sort((a, b) => a - b)) {
      if (at < searchedTo) continue;
      const start = Math.max(searchedTo, at - length + 1);
      searchedTo = at + length;
      const bytes = owner.read(start, searchedTo + length - start);
      for (let offset = start; offset < searchedTo; offset++) {
        if (owner.marks.isAt(n, length, bytes, offset - start)) return offset;
      }
    }
    return undefined;
  }
}

/** Gives how many records fit, or nothing if more go in than the memory has room for. */
export async function fill(
  owner: Owner,
  first: number,
  most: number,
): Promise<{ count: number; isWaiting: boolean } | undefined> {
  for (let count = 0; count < most; count++) {
    const outcome = await owner.push(first + count, most - count, { patience: PATIENCE.brief });
    count += outcome.count;
    if (outcome.end === "refused") return { count, isWaiting: false };
    if (outcome.end === "waiting" && !(await owner.finish(2 * PATIENCE.brief))) return { count, isWaiting: true };
  }
  return undefined;
}

/** What goes wrong in an experiment that the owner's code was not written for is no fault of that code. */
export async function experiment<T>(run: () => Promise<T>): Promise<T | undefined> {
  try {
    return await run();
  } catch (error) {
    if (isOwnersFault(error) || (error instanceof ImportError && error.code === "NO_LAYOUT")) return undefined;
    throw error;
  }
}
