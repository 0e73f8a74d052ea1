import { refuseArgument } from "../calls/options.js";
import type { BytesView } from "../records/bytes-view.js";
import { LayoutError } from "../records/layout-error.js";
import { locate } from "../records/locate.js";
import { copy } from "../records/memory.js";
import { Scratch } from "../transport/scratch.js";
import type { Outlet } from "../transport/seam.js";
import type { Payload, TopicSpec, TopicTypes } from "./payload.js";

/** A record that no longer depends on the caller's objects. */
export interface Encoded {
  readonly bytes: Uint8Array;
  readonly header?: unknown;
}

/** Puts values and encoded payloads into an outlet. This one is for records that have no frame around them. */
export class Encoder<T extends TopicTypes> {
  protected readonly topic: string;
  protected readonly payload: Payload<T>;
  private readonly outlet: Outlet;
  private readonly draft = new Scratch();

  constructor({ name, payload }: TopicSpec<T>, outlet: Outlet) {
    this.topic = name;
    this.payload = payload;
    this.outlet = outlet;
  }

  put(value: T["input"], header: unknown, insist: boolean): boolean {
    const { payload, outlet } = this;
    if (header !== undefined) refuseHeader(this.topic, header);
    const size = payload.sizeOf(value);
    const at = outlet.reserve(size, insist);
    if (at < 0) return false;
    try {
      payload.store(outlet.data, at, size, value);
    } catch (error) {
      outlet.abort();
      throw error;
    }
    return outlet.commit(size, insist);
  }

  putBytes(bytes: Uint8Array | BytesView, header: unknown, insist: boolean): boolean {
    if (typeof bytes?.length !== "number" || typeof bytes === "string") {
      refuseArgument(this.topic, "the payload", "a Uint8Array or a BytesView", typeof bytes);
    }
    const { lease, at, end } = locate("the payload", bytes, 0, 0);
    return this.putCopy(lease.data, at, end - at, header, insist);
  }

  putCopy(from: DataView, fromAt: number, size: number, header: unknown, insist: boolean): boolean {
    const { outlet } = this;
    const at = outlet.reserve(size, insist);
    if (at < 0) return false;
    try {
      copy(from, fromAt, outlet.data, at, size);
      this.complete(at, size, header);
    } catch (error) {
      outlet.abort();
      throw error;
    }
    return outlet.commit(size, insist);
  }

  encode(value: T["input"], header: unknown): Encoded {
    const { payload } = this;
    if (header !== undefined) refuseHeader(this.topic, header);
    const size = payload.sizeOf(value);
    const draft = this.draft.reserve(size);
    payload.store(draft, 0, size, value);
    return { bytes: new Uint8Array(draft.buffer, 0, size).slice() };
  }

  /** Checks the bytes that were copied in, and puts their frame around them. */
  protected complete(at: number, size: number, header: unknown): void {
    if (header !== undefined) refuseHeader(this.topic, header);
    this.checkWhole(at, size, this.outlet.data, at);
  }

  protected checkWhole(at: number, size: number, headers: DataView, headerAt: number): void {
    const { payload } = this;
    if (size >= payload.minSize && payload.fits?.(this.outlet.data, at, at + size, headers, headerAt) !== false) return;
    const expected = `expected a whole ${payload.name} (at least ${payload.minSize} bytes, with its constants)`;
    throw new LayoutError("OUT_OF_BOUNDS", `${this.topic}: ${expected}, found ${size} bytes that are not one`);
  }
}

function refuseHeader(topic: string, header: unknown): never {
  refuseArgument(topic, "the header", "absent, as there is no record_header", header);
}
