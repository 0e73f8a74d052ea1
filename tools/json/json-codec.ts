// One record as JSON: what `tail` and `decode` give, and `publish` takes.
import { type BytesView, LayoutError } from "../../runtime/records/index.js";
import { headerTypeOf, type LoadedTopic, payloadTypeOf } from "../open/load-topic.js";
import type { GeneratedType } from "../open/run-generated.js";

type Fields = Record<string, unknown>;

/** The most records in one step of `tail` or `decode`. */
export const JSON_STEP = 512;

export class JsonCodec {
  /** Absent for a `bytes` payload. */
  readonly payload: GeneratedType | undefined;
  private readonly header: GeneratedType | undefined;

  constructor(topic: LoadedTopic) {
    this.payload = payloadTypeOf(topic);
    this.header = headerTypeOf(topic);
  }

  /** Given a header, it adds `$header`, and a `bytes` payload moves into `$bytes` to make room for it. */
  toJSON(view: unknown, header?: unknown): unknown {
    const json =
      this.payload?.toJSON(view) ??
      Buffer.from(view instanceof Uint8Array ? view : (view as BytesView).toBytes()).toString("hex");
    if (header === undefined || !this.header) return json;
    return { ...(typeof json === "string" ? { $bytes: json } : json), $header: this.header.toJSON(header) };
  }

  /** With `$inputOf`, the value is only fit to be published, and it is the writer that checks it. */
  fromJSON(json: unknown, as: "fromJSON" | "$inputOf" = "fromJSON"): [value: unknown, header: object | undefined] {
    if (!isObject(json)) return [this.payload ? this.payload[as](json) : bytesFrom(json), undefined];
    const { $header, ...fields } = json;
    const value = this.payload ? this.payload[as](fields) : bytesFrom(fields.$bytes);
    // A feed may be replayed into a ring that has no record header.
    return [value, $header === undefined || !this.header ? undefined : this.header.fromJSON($header)];
  }
}

const isObject = (json: unknown): json is Fields => typeof json === "object" && json !== null && !Array.isArray(json);

function bytesFrom(hex: unknown): Uint8Array {
  const bytes = typeof hex === "string" ? Buffer.from(hex, "hex") : undefined;
  // Decoding stops without a word at the first thing that is not a pair of hex digits.
  if (!bytes || bytes.length * 2 !== (hex as string).length || /[^\da-f]/i.test(hex as string)) {
    throw new LayoutError(
      "INVALID_ARGUMENT",
      'expected bytes as pairs of hex digits, such as "00ff" or {"$bytes":"00ff"}',
    );
  }
  return bytes;
}

/** Yields what `fill` has added, if anything, even if it then threw. Gives how much that was. */
export function* inSteps(fill: (step: unknown[]) => void): Generator<unknown[], number> {
  const step: unknown[] = [];
  try {
    fill(step);
  } catch (error) {
    if (step.length > 0) yield step;
    throw error;
  }
  const { length } = step;
  if (length > 0) yield step;
  return length;
}
