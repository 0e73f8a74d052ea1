import type { RingSink } from "../../rings/sink.js";
import { type Encoded, Encoder } from "../encoder.js";
import type { HeaderRecord, RingTopicSpec, TopicTypes, Writing } from "../payload.js";
import { checkHeader } from "./record-header.js";

/** Leaves a ring's frames to the code that was generated for its topic. */
export class RingEncoder<T extends TopicTypes> extends Encoder<T> {
  readonly writing: Writing<T>;
  private readonly sink: RingSink;
  private readonly recordHeader: HeaderRecord | undefined;

  constructor(spec: RingTopicSpec<T>, sink: RingSink) {
    super(spec, sink);
    this.writing = spec.writing(sink);
    this.sink = sink;
    this.recordHeader = spec.recordHeader;
  }

  override put(value: T["input"], header: T["headerInput"] | undefined, insist: boolean): boolean {
    return this.writing.put(value, header, insist);
  }

  override encode(value: T["input"], header: T["headerInput"] | undefined): Encoded {
    const { recordHeader, topic } = this;
    const { bytes } = super.encode(value, undefined);
    if (recordHeader === undefined) return header === undefined ? { bytes } : this.sink.refuseHeader();
    if (header !== undefined) checkHeader(topic, header, recordHeader.Editor);
    const isView = header !== undefined && "$at" in (header as object);
    const fields = isView ? recordHeader.toObject(header as never) : structuredClone(header ?? {});
    return { bytes, header: { ...fields, ...this.writing.headerOf?.(value, header) } };
  }

  protected override complete(at: number, size: number, header: T["headerInput"] | undefined): void {
    const { sink, writing } = this;
    if (writing.begin !== undefined) writing.begin(sink, at, header);
    else if (header !== undefined) sink.refuseHeader();
    this.checkWhole(at, size, sink.headers, sink.headerAt(at));
    writing.seal?.(sink, at, size);
  }
}
