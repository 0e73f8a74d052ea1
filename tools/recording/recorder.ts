import { accessSync, closeSync, constants, fchmodSync, ftruncateSync, openSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { attempt, causeOf, OptionError, reworded } from "../../generator/common/failure.js";
import { count } from "../../generator/common/wording.js";
import type { Schema, TopicModel } from "../../generator/model/model.js";
import type { Loss } from "../../runtime/topics/index.js";
import type { RawRun } from "../internals.js";
import { recordHeaderOf } from "../open/load-topic.js";
import { encodeLoss, lossChannel, type Origin, runChannel } from "./channels.js";
import { McapWriter } from "./mcap-writer.js";
import { RunEncoder } from "./runs.js";

/** A file's path, or a descriptor, which stays open. */
export type Output = string | number;

/** That of a ring, whose records it holds. */
const MODE = 0o600;

/** Refuses what a recorder must not or cannot write, and leaves no trace. */
export function checkOutput(output: Output, overwrite: boolean): "file" | "pipe" {
  if (typeof output === "number") return "pipe";
  const found = attempt(`write ${output}`, () => statSync(output, { throwIfNoEntry: false }));
  if (found?.isFile() && !overwrite) {
    throw new OptionError(
      (option) => `${output} exists; choose another name, or add ${option("force")}`,
      "FILE_EXISTS",
    );
  }
  attempt(`write ${output}`, () => accessSync(found ? output : dirname(output), constants.W_OK));
  return !found || found.isFile() ? "file" : "pipe";
}

function openFile(path: string, overwrite: boolean): number {
  const fd = openSync(path, constants.O_WRONLY | constants.O_CREAT | (overwrite ? 0 : constants.O_EXCL), MODE);
  try {
    if (overwrite) fchmodSync(fd, MODE);
    ftruncateSync(fd);
    return fd;
  } catch (error) {
    closeSync(fd);
    throw error;
  }
}

/** Writes runs and losses to a recording. Whatever a call was given is in the file when it returns. */
export class Recorder {
  records = 0;
  private readonly output: Output;
  private readonly fd: number;
  private readonly mcap: McapWriter;
  /** Times count from the wall clock at the start, so that setting it changes no pace. */
  private readonly epoch = BigInt(Date.now()) * 1_000_000n - process.hrtime.bigint();
  private runs: { readonly channel: number; readonly encoder: RunEncoder } | undefined;
  private lossChannel: number | undefined;
  private hasFailed = false;

  constructor(output: Output, overwrite: boolean) {
    const isFile = checkOutput(output, overwrite) === "file";
    this.output = output;
    this.fd =
      typeof output === "number"
        ? output
        : attempt(`write ${output}`, () => (isFile ? openFile(output, overwrite) : openSync(output, "a")));
    this.mcap = new McapWriter(this.fd, isFile);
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

  /** Writes at most `limit` of the run's records, and takes each only once it is written. */
  addRun(run: RawRun, limit: number): void {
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
    try {
      if (!this.hasFailed) this.write(() => this.mcap.end());
    } finally {
      if (this.fd !== this.output) closeSync(this.fd);
    }
  }

  private now(): bigint {
    return this.epoch + process.hrtime.bigint();
  }

  private write<T>(step: () => T): T {
    try {
      return step();
    } catch (error) {
      this.hasFailed = true;
      const label = typeof this.output === "string" ? this.output : "the output";
      const kept = count(this.records, "record");
      throw reworded(error, `cannot write ${label}: ${causeOf(error)}; the recording is cut short after ${kept}`);
    }
  }
}
