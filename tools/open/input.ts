import { createReadStream, statSync } from "node:fs";
import { addAbortSignal, Readable } from "node:stream";
import { attempt, causeOf, reworded } from "../../generator/common/failure.js";

/** A file's path, or a stream of bytes. */
export type Input = string | AsyncIterable<Uint8Array> | Iterable<Uint8Array>;

/** An input that is read once, from start to end. */
export class InputBytes {
  /** How messages name it. */
  readonly label: string;
  /** Unless it is a pipe or a stream. */
  readonly size: number | undefined;
  private readonly input: Input;

  constructor(input: Input) {
    const status = typeof input === "string" ? attempt(`read ${input}`, () => statSync(input)) : undefined;
    this.input = input instanceof Uint8Array ? [input] : input;
    this.label = typeof input === "string" ? input : "the input";
    this.size = status?.isFile() ? status.size : undefined;
  }

  /** Only what has a `size` can be given a `start`. It ends early at the signal. */
  async *chunks(signal: AbortSignal, options: { start?: number; highWaterMark?: number } = {}): AsyncGenerator<Buffer> {
    const { input } = this;
    const stream =
      typeof input === "string"
        ? createReadStream(input, options)
        : input instanceof Readable
          ? input
          : Readable.from(input, { objectMode: false });
    try {
      yield* addAbortSignal(signal, stream) as AsyncIterable<Buffer>;
    } catch (error) {
      if (!signal.aborted) throw reworded(error, `cannot read ${this.label}: ${causeOf(error)}`);
    }
  }
}
