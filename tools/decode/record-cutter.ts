import type { RecordShape } from "../../runtime/records/codec.js";
import { cuttable } from "../../runtime/records/record.js";
import { Cutter } from "../../runtime/records/stream.js";
import { UnionCodec } from "../../runtime/records/union-codec.js";
import { causeOf, Failure } from "../../cli/support/failure.js";
import type { GeneratedType } from "../open/run-generated.js";

/** Cuts records out of a stream of chunks as JSON. It goes through views, which lose no digit of a decimal. */
export class RecordCutter {
  private readonly type: GeneratedType;
  private readonly name: string;
  private readonly cutter: Cutter;
  private readonly source: string;
  /** Where the first chunk starts in the input. */
  private readonly origin: number;
  private records = 0;

  constructor(type: GeneratedType, source: string, origin: number) {
    const codec = Reflect.get(type, "$codec") as RecordShape | UnionCodec;
    this.type = type;
    this.name = codec.name;
    this.cutter = new Cutter(codec instanceof UnionCodec ? codec : cuttable(codec));
    this.source = source;
    this.origin = origin;
  }

  append(chunk: Buffer): void {
    this.cutter.append(chunk);
  }

  /** There are no more chunks, so an unfinished record is an error. */
  finish(): void {
    this.cutter.finish();
  }

  /** The next record, or nothing until more has been appended. */
  next(): object | undefined {
    const { cutter, type } = this;
    try {
      if (!cutter.next()) return undefined;
      const json = type.toJSON(type.view(new Uint8Array(cutter.data.buffer, 0, cutter.end), cutter.start));
      this.records++;
      return json;
    } catch (error) {
      const where = `record ${this.records + 1} (${this.name}) at byte ${this.origin + cutter.offset}`;
      throw new Failure(`${this.source}: cannot decode ${where}: ${causeOf(error)}`);
    }
  }
}
