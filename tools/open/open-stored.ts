import { checkOptions, OptionError } from "../../generator/common/failure.js";
import { canonicalSchema } from "../../generator/model/canonical-schema.js";
import type {
  RingReader,
  RingReaderOptions,
  RingSnapshot,
  RingTopic,
  RingWriter,
  RingWriterOptions,
  TopicTypes,
} from "../../runtime/topics/index.js";
import { JsonCodec } from "../json/json-codec.js";
import { type Address, spellPlace } from "./address.js";
import { payloadName } from "./load-topic.js";
import { ringOf, topicAt } from "./place-topic.js";

/** What is known of a payload before its schema has been read. */
export interface StoredTypes extends TopicTypes {
  view: Readonly<Record<string, unknown>>;
  plain: Record<string, unknown>;
  input: object;
  headerInput: object;
}

/** A ring's topic with code that was generated just now. Its calls are those of a generated topic, at its address. */
export interface StoredTopic {
  /** How messages name its place. */
  readonly place: string;
  /** The name of its record or union, or `"bytes"`. */
  readonly payload: string;
  /** The payload's canonical schema. */
  readonly schema: string;
  openReader(options?: RingReaderOptions): Promise<RingReader<StoredTypes>>;
  openWriter(options?: RingWriterOptions): Promise<RingWriter<StoredTypes>>;
  inspect(): Promise<RingSnapshot>;
  evict(consumer: string): void;
  /** A view or a plain object, as `layoutgen tail` prints it. */
  toJSON(record: unknown): unknown;
  fromJSON(json: unknown): object;
}

/** What `openStored` takes. */
export interface StoredOptions {
  /** The consumer that will read it, or `true` for the one of a ring that names none. */
  readonly consumer?: string | true | undefined;
}

/** Gives a ring's topic by the schema that it carries, or by the one that the address names. It opens no end yet. */
export async function openStored(address: Address, options: StoredOptions = {}): Promise<StoredTopic> {
  checkOptions("openStored", options, ["consumer"]);
  const consumer = options.consumer === true ? undefined : options.consumer;
  const placed = await topicAt(address, options.consumer ? { consumer } : undefined);
  const { model, where } = placed;
  const ring = ringOf(placed) as RingTopic<StoredTypes> | undefined;
  if (!ring) throw new OptionError(() => `${model.name} is a ${model.transport.kind} topic, which has no ring`);
  const codec = new JsonCodec(placed);
  return {
    place: spellPlace(where)!,
    payload: payloadName(model),
    schema: canonicalSchema(model.payload),
    openReader: (more) => ring.openReader({ ...where, consumer, ...more }),
    openWriter: (more) => ring.openWriter({ ...where, ...more }),
    inspect: () => ring.inspect(where),
    evict: (name) => ring.evict(name, where),
    toJSON: (record) => codec.toJSON(record),
    fromJSON: (json) => codec.fromJSON(json)[0] as object,
  };
}
