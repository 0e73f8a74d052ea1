import type { RecordModel, UnionModel } from "../../generator/model/model.js";
import { LayoutError } from "../../runtime/records/layout-error.js";
import { causeOf, Failure } from "../support/failure.js";
import type { GeneratedType } from "../support/run-generated.js";
import { count } from "../support/wording.js";

/** Without a limit, one corrupt length would pull the whole file into memory. */
const maxRecordMiB = 64;

/** Cuts records out of a stream of chunks, holding no more than the unfinished one. */
export class RecordCutter {
  private readonly model: RecordModel | UnionModel;
  private readonly type: GeneratedType;
  private readonly source: string;
  /** The records whose last field takes the rest of the input. */
  private readonly openEnded: ReadonlySet<string>;
  private buffer = Buffer.alloc(0);
  /** The part of `buffer` that has been filled, and where the next record starts in it. */
  private filled = this.buffer;
  private at = 0;
  /** Where the next record starts in the input. */
  private position: number;
  private records = 0;
  private ended = false;

  constructor(model: RecordModel | UnionModel, type: GeneratedType, source: string, position: number) {
    this.model = model;
    this.type = type;
    this.source = source;
    this.position = position;
    const records = model.kind === "union" ? model.cases.map(({ record }) => record) : [model];
    const openEnded = records.filter(({ variableFields }) => variableFields.at(-1)?.count.kind === "rest");
    this.openEnded = new Set(openEnded.map(({ name }) => name));
  }

  append(chunk: Buffer): void {
    const held = this.filled.length - this.at;
    if (held > maxRecordMiB << 20) throw this.failure(`it is longer than the limit of ${maxRecordMiB} MiB`);
    const size = held + chunk.length;
    const grown = size > this.buffer.length;
    if (grown) this.buffer = Buffer.allocUnsafe(2 * size);
    if (grown || this.at > 0) this.filled.copy(this.buffer, 0, this.at);
    chunk.copy(this.buffer, held);
    this.filled = this.buffer.subarray(0, size);
    this.at = 0;
  }

  /** There are no more chunks, so an unfinished record is an error. */
  end(): void {
    this.ended = true;
  }

  /** The next record as JSON, or nothing until more has been appended. */
  next(): object | undefined {
    const held = this.filled.length - this.at;
    if (held === 0) return undefined;
    try {
      return this.cut();
    } catch (error) {
      if (!(error instanceof LayoutError && error.code === "OUT_OF_BOUNDS")) throw this.failure(causeOf(error));
      if (!this.ended) return undefined;
      const { model } = this;
      const whole = model.kind === "record" && model.variableFields.length === 0 ? `, of ${model.size}` : "";
      throw this.failure(`it is truncated: the input ends after ${count(held, "byte")}${whole}`);
    }
  }

  private cut(): object | undefined {
    const view = this.type.view(this.filled, this.at);
    if (view.$type === "$unknown") {
      const { $tag } = this.type.toJSON(view) as { $tag: unknown };
      throw new Error(`no case has the tag ${JSON.stringify($tag)}, so its length is unknown`);
    }
    const name = this.model.kind === "union" ? view.$type! : this.model.name;
    if (this.openEnded.has(name) && !this.ended) return undefined;
    const { length } = this.type.bytesOf(view);
    if (length === 0) throw new Error("it takes no bytes, so the input would never end");
    const json = this.type.toJSON(view);
    this.at += length;
    this.position += length;
    this.records++;
    return json;
  }

  private failure(cause: string): Failure {
    const where = `record ${this.records + 1} (${this.model.name}) at byte ${this.position}`;
    return new Failure(`${this.source}: cannot decode ${where}: ${cause}`);
  }
}
