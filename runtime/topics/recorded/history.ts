import { existsSync } from "node:fs";
import { basename } from "node:path";
import { Journal } from "../../journal/journal.js";
import { Playhead, type PlayOptions } from "../../journal/playhead.js";
import { type Expected, RunSource } from "../../journal/source.js";
import { LayoutError } from "../../records/layout-error.js";
import type { Location } from "../../storage/location.js";
import type { Point } from "./options.js";

/** How long after a look at the journal's end the next is due, and an urgent one if that found nothing new. */
const LOOK_MS = 100;
const URGENT_LOOK_MS = 1;

/** The journal of a ring, as a reader of history uses it. */
export class History {
  readonly path: string;
  /** Those of the last `open`. */
  playhead!: Playhead;
  source!: RunSource;
  /** Its shared-memory name, if it was opened by that. */
  private readonly ringName: string | undefined;
  private readonly expected: Expected;
  private readonly report: PlayOptions["report"];
  private tail: Playhead | undefined = undefined;
  private lookedAt = 0;
  private hasGrown = true;

  constructor(
    path: string,
    { path: ringPath, followLinks }: Location,
    expected: Expected,
    report: PlayOptions["report"],
  ) {
    this.path = path;
    this.ringName = ringPath === undefined || followLinks ? undefined : basename(ringPath);
    this.expected = expected;
    this.report = report;
  }

  /** A recorder makes the folder when it starts, so an open with a `timeout` waits for that as for the ring. */
  checkExists(): void {
    if (existsSync(this.path)) return;
    throw new LayoutError("RING_NOT_FOUND", `${this.expected.name}: the journal ${this.path} does not exist`);
  }

  open(from: Point): Playhead {
    this.close();
    this.playhead = new Playhead(this.path, { from, follows: true, report: this.report });
    this.checkFeed();
    this.source = new RunSource(this.playhead, this.expected);
    this.lookedAt = performance.now();
    return this.playhead;
  }

  /** Where the journal ends, unless it has looked only just now. */
  endIfDue(isUrgent: boolean): bigint | undefined {
    const now = performance.now();
    if (now - this.lookedAt < (!isUrgent ? LOOK_MS : this.hasGrown ? 0 : URGENT_LOOK_MS)) return undefined;
    const last = this.tail?.position;
    const tail = (this.tail ??= Playhead.atEnd(this.path));
    tail.advance();
    this.lookedAt = now;
    this.hasGrown = tail.position !== last;
    return tail.isPlaced ? tail.position : undefined;
  }

  isBeingRecorded(): boolean {
    return new Journal(this.path).isBeingRecorded();
  }

  close(): void {
    this.playhead?.close();
    this.tail?.close();
    this.tail = undefined;
  }

  private checkFeed(): void {
    const { feed } = this.playhead;
    const [name, recorded] = [this.ringName, feed?.metadata.get("name")?.replace(/^\//, "")];
    const refuse = (cause: string): never => {
      throw new LayoutError("LAYOUT_MISMATCH", `${this.expected.name}: ${this.path} cannot be its history: ${cause}`);
    };
    if (feed?.unit === "records") refuse("it has no positions in a ring");
    if (name !== undefined && recorded !== undefined && name !== recorded)
      refuse(`it is of /${recorded}, and not of /${name}`);
  }
}
