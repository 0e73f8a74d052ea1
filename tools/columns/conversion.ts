import { statSync } from "node:fs";
import { OptionError } from "../../generator/common/failure.js";
import type { Job } from "../job.js";
import type { Input } from "../open/input.js";
import type { LoadedTopic } from "../open/load-topic.js";
import { isRecording } from "../open/decode-options.js";
import type { ConvertOptions } from "./options.js";
import { fromFile } from "./from-file.js";
import { fromRecording, Outgrown } from "./from-recording.js";
import { Outputs, type TableOutput } from "./outputs.js";
import type { Source } from "./source.js";
import { TableWriter } from "./table-writer.js";
import { Tables } from "./tables.js";

/** One call of `convert`. */
export class Conversion {
  private readonly input: Input;
  private readonly output: TableOutput;
  private readonly options: ConvertOptions;
  private readonly job: Job;
  private current: { source: Source; outputs: Outputs; writer: TableWriter } | undefined;
  /** How many losses the caller has been told of, and how many this pass has met. */
  private losses = { told: 0, met: 0 };

  constructor(input: Input, output: TableOutput, options: ConvertOptions, job: Job) {
    this.input = input;
    this.output = output;
    this.options = options;
    this.job = job;
  }

  /** A file has one schema. So where a recording's gains a field, it starts again with that one. */
  async run(): Promise<void> {
    const tried = new Set<string>();
    for (let topic: LoadedTopic | undefined; ;) {
      try {
        return await this.pass(topic);
      } catch (error) {
        if (!(error instanceof Outgrown)) throw error;
        const status = typeof this.input === "string" ? statSync(this.input) : undefined;
        const canRepeat =
          (status?.isFile() === true || status?.isDirectory() === true) && this.current!.outputs.areFiles;
        if (!error.topic || tried.has(error.message)) throw inParts(error, "");
        if (!canRepeat) throw inParts(error, "go from a file to a file, or ");
        tried.add(error.message);
        this.job.note(`${error.message}; starting again with that schema`);
        topic = error.topic;
      }
    }
  }

  private async pass(topic: LoadedTopic | undefined): Promise<void> {
    const { input, options, job } = this;
    const path = options.rows?.split(".") ?? [];
    const source = isRecording(options)
      ? await fromRecording(input, { ...options, as: topic }, path, this.withoutRepeatedLosses())
      : await fromFile(input, options, path, job);
    try {
      const tables = new Tables(source.codec, {
        path: source.path,
        header: source.header,
        case: options.case,
        limit: options.limit,
        isPlaced: options.positions,
      });
      const outputs = new Outputs(
        this.output,
        tables.all.map(({ name }) => name),
        {
          extension: options.format,
          force: options.force === true,
          input: typeof input === "string" ? input : undefined,
        },
      );
      try {
        await this.write(source, tables, outputs);
      } finally {
        outputs.discard();
      }
    } finally {
      await source.close?.();
    }
  }

  private async write(source: Source, tables: Tables, outputs: Outputs): Promise<void> {
    const { job, options } = this;
    const writer = await TableWriter.open(tables, outputs, options.format);
    const isFirst = this.current === undefined;
    this.current = { source, outputs, writer };
    if (isFirst) {
      job.follow(() => {
        const { source, writer } = this.current!;
        return { records: writer.rows, bytes: writer.bytes, share: source.share };
      });
    }
    try {
      for await (const filling of source.fill(tables)) await writer.keepUp(filling);
      if (job.signal.aborted) throw job.interruption();
      await writer.end();
      outputs.commit();
    } catch (error) {
      // As with JSON, whoever reads a stream gets the records before a fault. Parquet is of no use without its end.
      if (!outputs.areFiles && options.format === "arrow") await writer.flush().catch(() => undefined);
      writer.abandon();
      throw error;
    }
  }

  private withoutRepeatedLosses(): Job {
    const { job, losses } = this;
    losses.met = 0;
    const lose: Job["lose"] = (...loss) => {
      if (++losses.met <= losses.told) return;
      losses.told++;
      job.lose(...loss);
    };
    return { signal: job.signal, lose, interruption: () => job.interruption() } as Job;
  }
}

function inParts({ message }: Outgrown, otherwise: string): OptionError {
  return new OptionError((option) => {
    const parts = `convert it in parts, with ${option("from")} and ${option("to")}`;
    return `${message}; ${otherwise}${parts}`;
  }, "LAYOUT_MISMATCH");
}
