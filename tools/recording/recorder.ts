import { causeOf, reworded } from "../../generator/common/failure.js";
import { count } from "../../generator/common/wording.js";
import * as format from "../../runtime/journal/format.js";
import type { Stride } from "../../runtime/journal/positions.js";
import type { Loss } from "../../runtime/topics/index.js";
import type { RawRun } from "../internals.js";
import { type ChannelSpec, lossChannel, markChannel } from "./channels.js";
import { McapWriter, type Message } from "./mcap-writer.js";
import type { OpenFile } from "./output.js";
import { RunEncoder } from "./run-encoder.js";

/** What runs hold, and how they are numbered. */
export interface Track {
  readonly channel: ChannelSpec;
  readonly headerSize: number;
  readonly stride: Stride;
}

/** One file, or a journal. Whatever a call was given is there when it returns. */
export interface Tape {
  /** What this recorder has written. */
  readonly records: number;
  readonly size: number;
  /** Where the next record belongs, unless nothing was ever recorded. */
  readonly mark: format.Mark | undefined;
  /** For the runs from now on. */
  setTrack(track: Track): void;
  addMark(mark: format.Mark): void;
  /** `after` is where the recording goes on. */
  addLoss(loss: Loss, after: format.Mark): void;
  /** Writes one message of the records from `first`, which is at the mark, up to `stop` at most. Gives their count. */
  addRun(run: RawRun, first: number, stop: number): number;
  close(): void;
}

/** Writes runs, marks and losses to one file. */
export class Recorder implements Tape {
  records = 0;
  mark: format.Mark | undefined;
  /** Of the last message, in ns since 1970. */
  time = 0n;
  private readonly file: OpenFile;
  private readonly mcap: McapWriter;
  private readonly membership: format.Membership | undefined;
  /** Times count from the wall clock at the start, so that setting it changes no pace. */
  private readonly epoch: bigint;
  private runs: { readonly channel: number; readonly encoder: RunEncoder } | undefined;
  private markChannel: number | undefined;
  private lossChannel: number | undefined;
  private hasFailed = false;

  constructor(file: OpenFile, membership?: format.Membership) {
    const [now, earliest] = [BigInt(Date.now()) * 1_000_000n, membership?.previousTime ?? 0n];
    this.file = file;
    this.mcap = new McapWriter(file.fd, file.isFile);
    this.membership = membership;
    this.epoch = (now > earliest ? now : earliest) - process.hrtime.bigint();
  }

  get size(): number {
    return this.mcap.size;
  }

  setTrack({ channel, headerSize, stride }: Track): void {
    this.write(() => {
      this.runs = { channel: this.mcap.addChannel(...channel), encoder: new RunEncoder(headerSize, stride) };
      this.markChannel ??= this.mcap.addChannel(...markChannel(this.membership));
    });
  }

  addMark(mark: format.Mark): void {
    this.addBefore(mark, []);
  }

  addLoss(loss: Loss, after: format.Mark): void {
    this.lossChannel ??= this.write(() => this.mcap.addChannel(...lossChannel));
    this.addBefore(after, [[this.lossChannel, format.encodeLoss(loss)]]);
  }

  addRun(run: RawRun, first: number, stop: number): number {
    const { channel, encoder } = this.runs!;
    const { position, ring } = this.mark!;
    const { message, count, span } = encoder.encode(run, first, stop);
    this.write(() => {
      // So a reader can start at any chunk.
      const marks = this.mcap.makeRoom(message.length) ? [this.messageOf({ position, ring })] : [];
      this.add([...marks, [channel, message]]);
    });
    this.mark = { position: position + BigInt(span), ring };
    this.records += count;
    return count;
  }

  /** After a write that failed, the file is left as it is. */
  close(): void {
    try {
      if (!this.hasFailed) this.write(() => this.mcap.end());
    } finally {
      this.mcap.close();
      this.file.close();
    }
  }

  private addBefore(mark: format.Mark, messages: readonly Message[]): void {
    this.write(() => {
      this.mcap.makeRoom(0);
      this.add([...messages, this.messageOf(mark)]);
    });
    this.mark = mark;
  }

  private messageOf(mark: format.Mark): Message {
    return [this.markChannel!, format.encodeMark(mark)];
  }

  private add(messages: readonly Message[]): void {
    this.mcap.addMessages((this.time = this.epoch + process.hrtime.bigint()), messages);
  }

  private write<T>(step: () => T): T {
    try {
      return step();
    } catch (error) {
      this.hasFailed = true;
      const outcome = this.membership
        ? "the journal goes on from there when it is recorded again"
        : `the recording is cut short after ${count(this.records, "record")}`;
      throw reworded(error, `cannot write ${this.file.label}: ${causeOf(error)}; ${outcome}`);
    }
  }
}
