import { accessSync, closeSync, constants, openSync, statSync } from "node:fs";
import { dirname } from "node:path";
import type { Schema, TopicModel } from "../../generator/model/model.js";
import type { Loss } from "../../runtime/topics/index.js";
import type { Run } from "../../runtime/transport/run.js";
import { attempt, causeOf, Failure, WrongCall } from "../../cli/support/failure.js";
import { recordHeaderOf } from "../open/load-topic.js";
import { version } from "../../cli/support/version.js";
import { count } from "../../cli/support/wording.js";
import { encodeLoss, lossChannel, type Origin, runChannel } from "./channels.js";
import { McapWriter } from "./mcap-writer.js";
import { RunEncoder } from "./runs.js";

/** Refuses what a recorder must not or cannot write, and leaves no trace. */
export function checkOutput(file: string, overwrite: boolean): "file" | "pipe" {
  if (file === "-") {
    if (process.stdout.isTTY) throw new WrongCall("a recording is binary; name a file, or redirect standard output");
    return "pipe";
  }
  const found = attempt(`write ${file}`, () => statSync(file, { throwIfNoEntry: false }));
  if (found?.isFile() && !overwrite) throw new Failure(`${file} exists; choose another name, or add --force`);
  attempt(`write ${file}`, () => accessSync(found ? file : dirname(file), constants.W_OK));
  return !found || found.isFile() ? "file" : "pipe";
}

/** Writes runs and losses to a recording. Whatever a call was given is in the file when it returns. */
export class Recorder {
  records = 0;
  private readonly file: string;
  private readonly fd: number;
  private readonly mcap: McapWriter;
  /** Times count from the wall clock at the start, so that setting it changes no pace. */
  private readonly epoch = BigInt(Date.now()) * 1_000_000n - process.hrtime.bigint();
  private runs: { readonly channel: number; readonly encoder: RunEncoder } | undefined;
  private lossChannel: number | undefined;
  private hasFailed = false;

  constructor(file: string, overwrite: boolean) {
    const isFile = checkOutput(file, overwrite) === "file";
    this.file = file === "-" ? "standard output" : file;
    // Node has made descriptor 1 one that does not wait for room, so standard output is opened anew.
    const flags = !isFile ? "a" : overwrite ? "w" : "wx";
    this.fd = attempt(`write ${this.file}`, () => openSync(file === "-" ? "/dev/stdout" : file, flags));
    this.mcap = new McapWriter(this.fd, isFile, `layoutgen ${version}`);
  }

  get size(): number {
    return this.mcap.size;
  }

  /** Says what the runs from now on hold. */
  startTopic(schema: Schema, model: TopicModel, origin: Origin): void {
    const spec = runChannel(schema, model, origin);
    const encoder = new RunEncoder(recordHeaderOf(model)?.size ?? 0);
    this.runs = { channel: this.write(() => this.mcap.addChannel(...spec)), encoder };
  }

  /** Writes at most `limit` of the records that the run lends, and moves `run.next` past each only once it is written. */
  addRun(run: Run, limit: number): void {
    const { channel, encoder } = this.runs!;
    const time = this.now();
    const stop = Math.min(run.stop, run.next + limit);
    while (run.next < stop) {
      const { message, count } = encoder.encode(run, stop);
      this.write(() => this.mcap.addMessage(channel, time, message));
      run.next += count;
      this.records += count;
    }
  }

  addLoss(loss: Loss): void {
    this.write(() => {
      this.lossChannel ??= this.mcap.addChannel(...lossChannel);
      this.mcap.addMessage(this.lossChannel, this.now(), encodeLoss(loss));
    });
  }

  /** After a write that failed, the file is left as it is. */
  close(): void {
    if (!this.hasFailed) this.write(() => this.mcap.end());
    closeSync(this.fd);
  }

  private now(): bigint {
    return this.epoch + process.hrtime.bigint();
  }

  private write<T>(step: () => T): T {
    try {
      return step();
    } catch (error) {
      this.hasFailed = true;
      const kept = count(this.records, "record");
      throw new Failure(`cannot write ${this.file}: ${causeOf(error)}; the recording is cut short after ${kept}`);
    }
  }
}
