import type { Channel } from "@mcap/core";
import { LayoutError } from "../records/layout-error.js";
import type { Loss } from "../transport/seam.js";
import { findChunk } from "./chunk-search.js";
import * as format from "./format.js";
import { MAGIC, McapReader } from "./mcap-reader.js";
import type { RunDecoder } from "./run-decoder.js";
import type { Window } from "./window.js";

/** One channel of records. There is a new one wherever the ring or the schema changed. */
export interface Feed extends format.Numbering {
  readonly metadata: format.Metadata;
  /** The payload's name, and its canonical schema. */
  readonly payload: string;
  readonly schema: string;
  readonly headerSize: number;
}

/** A place in a recording. Times are in ns since 1970. */
export interface Moment {
  readonly time: bigint;
  readonly position: bigint;
}

/** What a message holds. */
export type Entry = "run" | "mark" | "loss";

/** The runs, marks and losses of one file. */
export class Recording {
  readonly mcap: McapReader;
  /** Those of the last entry of each kind. */
  feed: Feed | undefined = undefined;
  mark: format.Mark = { position: 0n };
  loss: Loss | undefined = undefined;
  /** By channel. */
  private readonly roles: (Feed | Exclude<Entry, "run"> | "other")[] = [];

  constructor(window: Window, mayGrow: boolean) {
    this.mcap = new McapReader(window, mayGrow);
  }

  get label(): string {
    return this.mcap.window.label;
  }

  /** Those that it has come to. */
  get feeds(): Feed[] {
    return [...this.mcap.channels.keys()].map((id) => this.roleOf(id)).filter((role) => typeof role === "object");
  }

  /** This and the next are known after `start`. Only in a file of ours does each chunk say its position. */
  get canSeek(): boolean {
    return this.mcap.isOurs && this.marks !== undefined;
  }

  get membership(): format.Membership | undefined {
    const { marks } = this;
    return marks && this.checked(() => format.decodeMembership(marks.metadata));
  }

  /** A run is loaded into `records`. It gives nothing at the end of what the input has so far. */
  next(records?: RunDecoder): Entry | undefined {
    const { mcap } = this;
    while (mcap.next()) {
      const role = this.roles[mcap.channel] ?? this.roleOf(mcap.channel);
      try {
        if (typeof role === "object") {
          const at = mcap.messageAt - mcap.window.start + format.MESSAGE.data;
          records?.load(mcap.window.data, at, mcap.length, role.headerSize, role.stride);
          this.feed = role;
          return "run";
        }
        if (role === "mark") this.mark = format.decodeMark(mcap.message);
        else if (role === "loss") this.loss = format.decodeLoss(mcap.message);
      } catch (error) {
        throw mcap.damage(error);
      }
      if (role !== "other") return role;
    }
    return undefined;
  }

  /** For a file that has not been read: its first mark, unless a run comes before that. */
  start(): Moment | undefined {
    try {
      return this.nextMark();
    } finally {
      this.mcap.restart();
    }
  }

  /** Goes to the last chunk whose first mark is early. */
  seek(isEarly: (moment: Moment) => boolean): void {
    const { mcap } = this;
    const offset = findChunk(mcap, (chunkAt) => {
      mcap.jumpTo(chunkAt);
      const moment = unlessDamaged(() => this.nextMark());
      return moment && mcap.chunkAt === chunkAt ? isEarly(moment) : undefined;
    });
    if (offset === undefined) mcap.restart();
    else mcap.jumpTo(offset);
  }

  /** For an input that has no more. Gives a clause if it was cut short, and throws if that is not all that is wrong. */
  checkEnd(): string | undefined {
    const { mcap } = this;
    const size = mcap.window.size();
    const cut = mcap.isComplete ? undefined : `was cut short after ${size.toLocaleString("en-US")} bytes`;
    if (size < MAGIC.length) throw mcap.refusal("is not an MCAP recording");
    if (cut && mcap.seemsComplete()) throw mcap.damage("it is complete, but a part of it states a wrong length");
    if (this.feeds.length > 0) return cut;
    throw mcap.refusal(cut ? `${cut}, before its schema` : `has no channel in ${format.RUN_ENCODING}`);
  }

  close(): void {
    this.mcap.window.close();
  }

  private get marks(): Channel | undefined {
    return [...this.mcap.channels.values()].find(({ topic }) => topic === format.MARK_TOPIC);
  }

  private nextMark(): Moment | undefined {
    let entry;
    while ((entry = this.next()) === "loss");
    return entry === "mark" ? { time: this.mcap.time, position: this.mark.position } : undefined;
  }

  private roleOf(id: number): Recording["roles"][number] {
    const channel = this.mcap.channels.get(id)!;
    const { topic, messageEncoding } = channel;
    const other = topic === format.MARK_TOPIC ? "mark" : topic === format.LOSS_TOPIC ? "loss" : "other";
    return (this.roles[id] ??= messageEncoding.startsWith("layoutgen.") ? this.feedOf(channel) : other);
  }

  private feedOf({ messageEncoding, metadata, schemaId }: Channel): Feed {
    const { mcap } = this;
    if (messageEncoding !== format.RUN_ENCODING) {
      throw mcap.refusal(`has messages in ${messageEncoding}, which needs a newer layoutgen`, "UNSUPPORTED");
    }
    const schema = mcap.schemas.get(schemaId);
    if (!schema) throw mcap.damage("a channel lacks its schema");
    return this.checked(() => ({
      ...format.decodeNumbering(metadata),
      metadata,
      payload: schema.name,
      schema: new TextDecoder().decode(schema.data),
      headerSize: format.headerSizeIn(metadata),
    }));
  }

  private checked<T>(decode: () => T): T {
    try {
      return decode();
    } catch (error) {
      throw this.mcap.damage(error);
    }
  }
}

export const isDamage = (error: unknown): error is LayoutError =>
  error instanceof LayoutError && error.code === "CORRUPT_RECORDING";

export function unlessDamaged<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (isDamage(error)) return undefined;
    throw error;
  }
}
