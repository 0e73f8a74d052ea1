// One record as one line of JSON: what `tail` prints and `publish` reads.
import type { RecordModel } from "../../generator/model/model.js";
import type { BytesView } from "../../runtime/records/index.js";
import type { LoadedTopic } from "./load-topic.js";
import type { GeneratedType } from "./run-generated.js";

type Fields = Record<string, unknown>;

export class LineCodec {
  /** Absent for a `bytes` payload. */
  private readonly payload: GeneratedType | undefined;
  private readonly header: { readonly model: RecordModel; readonly type: GeneratedType } | undefined;

  constructor({ model: { payload, transport }, generated }: LoadedTopic) {
    this.payload = payload.kind === "bytes" ? undefined : (generated[payload.name] as GeneratedType);
    const model = transport.kind === "shm_ring" ? transport.layout.recordHeader : undefined;
    this.header = model && { model, type: generated[model.name] as GeneratedType };
  }

  get hasHeader(): boolean {
    return this.header !== undefined;
  }

  /** Given a header, it adds `$header`, and a `bytes` payload moves into `$bytes` to make room for it. */
  toJSON(view: unknown, header?: unknown): unknown {
    const json = this.payload?.toJSON(view) ?? Buffer.from((view as BytesView).toBytes()).toString("hex");
    if (header === undefined || !this.header) return json;
    return { ...(typeof json === "string" ? { $bytes: json } : json), $header: this.header.type.toJSON(header) };
  }

  fromJSON(json: unknown): [value: unknown, header: Fields | undefined] {
    if (!isObject(json)) return [this.payload ? this.payload.fromJSON(json) : bytesFrom(json), undefined];
    const { $header, ...fields } = json;
    const value = this.payload ? this.payload.fromJSON(fields) : bytesFrom(fields.$bytes);
    // A feed may be replayed into a ring that has no record header.
    return [value, $header === undefined || !this.header ? undefined : this.headerFrom($header)];
  }

  private headerFrom(json: unknown): Fields {
    return this.header!.type.fromJSON(json) as Fields;
  }
}

const isObject = (json: unknown): json is Fields => typeof json === "object" && json !== null && !Array.isArray(json);

function bytesFrom(hex: unknown): Uint8Array {
  const bytes = typeof hex === "string" ? Buffer.from(hex, "hex") : undefined;
  // Decoding stops without a word at the first thing that is not a pair of hex digits.
  if (!bytes || bytes.length * 2 !== (hex as string).length || /[^\da-f]/i.test(hex as string)) {
    throw new Error('expected bytes as pairs of hex digits, such as "00ff" or {"$bytes":"00ff"}');
  }
  return bytes;
}
