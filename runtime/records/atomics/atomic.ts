// What `Type.atomic` and a region's `atomic` give.
import { LayoutError } from "../layout-error.js";
import { refuseType } from "../refusals.js";
import { type AtomicMemory, atomicMemoryOf, type AtomicSize, latch, latchedBits, type Operation } from "./memory.js";

type Innermost<Value> = Value extends string ? Value : Value extends ArrayLike<infer Each> ? Innermost<Each> : Value;
type Member<Plain, Step> = Step extends `${infer Name}[${string}`
  ? Innermost<Member<Plain, Name>>
  : Step extends keyof Plain
    ? Plain[Step]
    : never;

/** The type of the field at a path, such as `stats.sent` or `counts[3]`. */
export type ValueAt<Plain, Path extends string> = Path extends `${infer Step}.${infer Rest}`
  ? ValueAt<NonNullable<Member<Plain, Step>>, Rest>
  : Member<Plain, Path>;

type Given<Value> = Value extends bigint ? Value | number : Value;

/** How long a wait on an atomic field lasts. */
export interface AtomicWait {
  /** In ms. Default: no limit. */
  readonly timeout?: number | undefined;
  /** Rejects the wait with its reason. */
  readonly signal?: AbortSignal | undefined;
}

/** One atomic field, where it may only be read. The last three calls are for a field of 32 bits, as a futex is. */
export interface AtomicView<Value> {
  load(): Value;
  /** Blocks the thread while the field has this value. False if it still has after so many ms. */
  wait(value: Given<Value>, timeoutMs?: number): boolean;
  /** The same while the event loop runs. */
  waitAsync(value: Given<Value>, options?: AtomicWait): Promise<boolean>;
  /** Wakes all who wait on the field, in any process. */
  notify(): void;
}

/** One atomic field. Each call that changes it and gives a value gives the one that it had before. */
export interface Atomic<Value> extends AtomicView<Value> {
  store(value: Given<Value>): void;
  /** An integer wraps round, as in C. The amount may be negative. */
  add(amount: Given<Extract<Value, number | bigint>>): Value;
  exchange(value: Given<Value>): Value;
  /** Stores `value` only if the field has the bits of `expected`. */
  compareExchange(expected: Given<Value>, value: Given<Value>): Value;
}

/** What generated code says of one atomic field. Its two functions are its accessors, for a value at offset 0. */
export interface AtomicNumber {
  readonly label: string;
  readonly size: AtomicSize;
  /** Absent for what cannot be added to. */
  readonly adds?: "little" | "big" | "float";
  get(data: DataView): unknown;
  set(data: DataView, value: never): void;
}

/** Where a record is. */
export interface AtomicPlace {
  readonly at: number;
  /** Why nothing can be stored there, if so. */
  readonly readOnly: string | undefined;
  /** Throws once the memory is gone. */
  data(): DataView;
}

/** A sleeper looks this often, in ms, for a store that came without a wake, and for a close. */
const LONGEST_SLEEP_MS = 100;

const WAIT_OPTIONS = ["timeout", "signal"];

export class AtomicField implements Atomic<unknown> {
  private readonly number: AtomicNumber;
  private readonly place: AtomicPlace;
  private readonly at: number;

  constructor(number: AtomicNumber, place: AtomicPlace, offset: number) {
    this.number = number;
    this.place = place;
    this.at = place.at + offset;
    // One that lies askew is refused here, and not at its first use.
    this.memory().check(this.at, number.size);
  }

  load(): unknown {
    this.memory().load(this.at, this.number.size);
    return this.number.get(latch);
  }

  store(value: unknown): void {
    const memory = this.writable();
    this.encode(value);
    memory.store(this.at, this.number.size);
  }

  exchange(value: unknown): unknown {
    const memory = this.writable();
    this.encode(value);
    return this.modify(memory, "exchange");
  }

  compareExchange(expected: unknown, value: unknown): unknown {
    const memory = this.writable();
    const bits = this.encode(expected);
    this.encode(value);
    return this.modify(memory, "compareExchange", bits);
  }

  add(amount: number | bigint): unknown {
    const { at, number } = this;
    const { label, size, adds } = number;
    const memory = this.writable();
    if (adds === undefined) {
      throw new LayoutError("UNSUPPORTED", `${label} is no plain integer or float, so use compareExchange, not add`);
    }
    if (adds === "float" ? typeof amount !== "number" : typeof amount !== "bigint" && !Number.isSafeInteger(amount)) {
      refuseType(`the amount for ${label}`, adds === "float" ? "a number" : "an integer", amount);
    }
    if (adds === "little") {
      if (size < 8 && typeof amount === "number") latch.setInt32(0, amount, true);
      else latch.setBigInt64(0, BigInt(amount), true);
      return this.modify(memory, "add");
    }
    for (;;) {
      memory.load(at, size);
      const old = latchedBits(size);
      if (adds === "float") this.encode((number.get(latch) as number) + (amount as number));
      else latch.setBigInt64(0, latch.getBigInt64(0) + (BigInt(amount) << BigInt(64 - 8 * size)));
      memory.modify("compareExchange", at, size, old);
      if (latchedBits(size) === old) return number.get(latch);
    }
  }

  wait(value: unknown, timeoutMs?: number): boolean {
    const [bits, deadline] = this.beginWait(value, timeoutMs);
    while (this.has(bits)) {
      const left = deadline - performance.now();
      if (left <= 0) return false;
      this.memory().sleep(this.at, bits, Math.min(left, LONGEST_SLEEP_MS));
    }
    return true;
  }

  async waitAsync(value: unknown, options: AtomicWait = {}): Promise<boolean> {
    const isOptions = typeof options === "object" && (options as unknown) !== null && !("aborted" in options);
    if (!isOptions || Object.keys(options).some((key) => !WAIT_OPTIONS.includes(key))) {
      refuseType("the options of waitAsync", "like { timeout, signal }", options);
    }
    const { timeout, signal } = options;
    const [bits, deadline] = this.beginWait(value, timeout);
    let abort = (): void => undefined;
    const onAbort = (): void => abort();
    signal?.addEventListener("abort", onAbort);
    try {
      for (signal?.throwIfAborted(); this.has(bits); signal?.throwIfAborted()) {
        const left = deadline - performance.now();
        if (left <= 0) return false;
        await new Promise<void>((resolve, reject) => {
          abort = resolve;
          this.memory().park(this.at, bits, Math.min(left, LONGEST_SLEEP_MS)).then(resolve, reject);
        });
      }
      return true;
    } finally {
      signal?.removeEventListener("abort", onAbort);
    }
  }

  notify(): void {
    this.checkIsFutex();
    this.memory().wake(this.at);
  }

  private memory(): AtomicMemory {
    return atomicMemoryOf(this.place.data());
  }

  private writable(): AtomicMemory {
    const { readOnly } = this.place;
    if (readOnly === undefined) return this.memory();
    throw new LayoutError("INVALID_ARGUMENT", `${this.number.label} cannot be changed: ${readOnly}`);
  }

  /** Into the latch. */
  private encode(value: unknown): number {
    this.number.set(latch, value as never);
    return latchedBits(this.number.size);
  }

  private modify(memory: AtomicMemory, operation: Operation, expected?: number): unknown {
    memory.modify(operation, this.at, this.number.size, expected);
    return this.number.get(latch);
  }

  private has(bits: number): boolean {
    this.memory().load(this.at, 4);
    return latchedBits(4) === bits;
  }

  private beginWait(value: unknown, timeout = Infinity): [bits: number, deadline: number] {
    this.checkIsFutex();
    if (typeof timeout !== "number" || !(timeout >= 0)) refuseType("the timeout", "a number of milliseconds", timeout);
    return [this.encode(value), performance.now() + timeout];
  }

  private checkIsFutex(): void {
    const { label, size } = this.number;
    if (size === 4) return;
    throw new LayoutError("UNSUPPORTED", `${label} has ${8 * size} bits, and only a field of 32 can be waited on`);
  }
}
