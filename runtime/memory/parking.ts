// Waits on mapped memory while the event loop runs. The addon's shared threads do the sleeping, and one timer for each
// JavaScript thread does the time-outs.
import { clearInterval, clearTimeout, setInterval, setTimeout } from "node:timers";
import { addon, type ListenerHandle, type MappingHandle } from "./addon.js";
import type { Watch } from "./shared-memory.js";
import { succeed } from "./system-error.js";

const TICK_MS = 100;
/** A time-out costs its waiter a look around. So that a crowd stays cheap, it takes turns: this many at each tick, */
const TIME_OUTS_PER_TICK = 10;
/** or as many more as it takes for all to have their turn in this many ticks. */
const MOST_TICKS = 20;

/** Those whose watch the addon holds, by its id. */
const watching = new Map<number, Parking>();
/** Those that someone awaits, the longest first. */
const awaited = new Set<Parking>();
let listener: ListenerHandle | undefined;
let timer: NodeJS.Timeout | undefined;
let lastId = 0;

function tick(): void {
  for (const parking of watching.values()) if (!awaited.has(parking)) parking.cancel();
  if (awaited.size === 0) {
    clearInterval(timer);
    timer = undefined;
  }
  const turns = Math.max(TIME_OUTS_PER_TICK, Math.ceil(awaited.size / MOST_TICKS));
  for (const parking of [...awaited].slice(0, turns)) parking.release();
}

const isSameWatch = (a: Watch, b: Watch): boolean =>
  a.wordAt === b.wordAt && a.seen === b.seen && a.flagAt === b.flagAt && a.flagValue === b.flagValue;

/** One mapping's wait. A time-out leaves the addon's watch standing, so that a waiter who finds nothing new resumes it. */
export class Parking {
  private readonly mapping: MappingHandle;
  private watch: Watch | undefined;
  private id = 0;
  private resolve: (() => void) | undefined;
  private shortTimer: NodeJS.Timeout | undefined;

  constructor(mapping: MappingHandle) {
    this.mapping = mapping;
  }

  park(watch: Watch): Promise<void> {
    return new Promise((resolve) => {
      this.release();
      if (!this.watch || !isSameWatch(this.watch, watch)) this.start(watch);
      this.resolve = resolve;
      awaited.add(this);
      (timer ??= setInterval(tick, TICK_MS)).ref();
      if (watch.ms < TICK_MS) this.shortTimer = setTimeout(() => this.release(), watch.ms);
    });
  }

  /** Lets the waiter go on. */
  release(): void {
    if (!awaited.delete(this)) return;
    if (awaited.size === 0) timer?.unref();
    clearTimeout(this.shortTimer);
    this.resolve!();
  }

  cancel(): void {
    if (this.watch) addon().cancelWatch(listener!, this.id);
    this.end();
  }

  private end(): void {
    watching.delete(this.id);
    this.watch = undefined;
    this.release();
  }

  private start(watch: Watch): void {
    const { wordAt, seen, flagAt, flagValue = 1, isRaised = false } = watch;
    const native = addon();
    this.cancel();
    listener ??= native.createListener((id) => watching.get(id)?.end());
    this.id = lastId = (lastId % 2 ** 30) + 1;
    const outcome = native.watch(this.mapping, wordAt, seen, flagAt, flagValue, isRaised, listener, this.id);
    succeed(outcome, "start a thread to wait");
    this.watch = watch;
    watching.set(this.id, this);
  }
}
