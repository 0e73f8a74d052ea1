// What a recording says of its messages, as docs/recording.md and docs/journal.md specify. Users' files depend on all of it.
import type { Loss, Unit } from "../transport/seam.js";
import { BY_RECORD, type Stride } from "./positions.js";

export const RUN_ENCODING = "layoutgen.run.v1";
export const LOSS_TOPIC = "layoutgen.losses";
export const MARK_TOPIC = "layoutgen.positions";

/** A longer message is never written, so a reader need not hold more. */
export const LONGEST_MESSAGE = 256 * 2 ** 20;
/** A run starts with its count of records and their size. */
export const PREAMBLE = 8;
/** In place of the size: each record starts with the length of its payload. */
export const VARYING = 0xffffffff;
export const LENGTH = 4;

/** An opcode that MCAP leaves to applications, and that readers pass over. */
export const FILLER = 0x80;
/** Every MCAP record starts with its opcode, and the length of what follows these two. */
export const RECORD_HEAD = 9;
/** Where a chunk's record has its fields, when it has no compression. */
export const CHUNK = {
  startTime: 9,
  endTime: 17,
  size: 25,
  crc: 33,
  compression: 37,
  length: 41,
  records: 49,
} as const;
export const MESSAGE = { channel: 9, sequence: 11, logTime: 15, publishTime: 23, data: 31 } as const;

export type Metadata = ReadonlyMap<string, string>;
type Entries = Readonly<Record<string, string | number | bigint | undefined>>;

export const toMetadata = (entries: Entries): Map<string, string> =>
  new Map(Object.entries(entries).flatMap(([key, value]) => (value === undefined ? [] : [[key, String(value)]])));

function wholeNumber(text: unknown, name: string): bigint {
  if (typeof text === "string" && /^\d{1,60}$/.test(text)) return BigInt(text);
  throw new Error(`its ${name} is not a whole number`);
}

const numberIn = (metadata: Metadata, key: string): bigint => wholeNumber(metadata.get(key), key);

/** How the records of one channel are numbered. */
export interface Numbering {
  readonly unit: Unit;
  readonly stride: Stride;
}

export const encodeNumbering = ({ unit, stride }: Numbering): Entries => ({
  unit,
  ...("step" in stride ? { step: stride.step } : { step_overhead: stride.overhead, step_align: stride.align }),
});

export function decodeNumbering(metadata: Metadata): Numbering {
  const unit = (["slots", "bytes", "records"] as const).find((each) => each === metadata.get("unit"));
  if (!unit) return { unit: "records", stride: BY_RECORD };
  const sizeIn = (key: string): number => Math.min(Number(numberIn(metadata, key)), LONGEST_MESSAGE);
  const stride = metadata.has("step")
    ? { step: sizeIn("step") }
    : { overhead: sizeIn("step_overhead"), align: sizeIn("step_align") || 1 };
  return { unit, stride };
}

export const headerSizeIn = (metadata: Metadata): number => Number(numberIn(metadata, "header_size"));

/** A file's place in a journal. It is the metadata of the channel of positions. */
export interface Membership {
  readonly journal: string;
  readonly file: number;
  /** The ring of the journal's first position. */
  readonly firstRing: bigint;
  /** When the last message of the file before it was recorded. */
  readonly previousTime: bigint;
}

export const encodeMembership = ({ journal, file, firstRing, previousTime }: Membership): Entries => ({
  journal,
  file,
  first_ring: firstRing,
  previous_time: previousTime,
});

export function decodeMembership(metadata: Metadata): Membership | undefined {
  const journal = metadata.get("journal");
  if (journal === undefined) return undefined;
  const [file, firstRing, previousTime] = ["file", "first_ring", "previous_time"].map((key) => numberIn(metadata, key));
  return { journal, file: Number(file), firstRing: firstRing!, previousTime: previousTime! };
}

/** The position of the next record. */
export interface Mark {
  readonly position: bigint;
  /** What the ring is known by, if that is not the position's own number, as after a reset in place. */
  readonly ring?: bigint | undefined;
  /**
   * `"ring"`: the ring had no more, and none is missing but what a loss has told of. `"recorder"`: the recorder stopped
   * here, and had consumed all that it wrote.
   */
  readonly end?: "ring" | "recorder" | undefined;
}

const utf8 = new TextDecoder();

const parse = (message: Uint8Array): Record<string, unknown> =>
  (JSON.parse(utf8.decode(message)) as Record<string, unknown> | null) ?? {};

export const encodeMark = ({ position, ring, end }: Mark): Uint8Array =>
  Buffer.from(JSON.stringify({ position: String(position), ring: ring?.toString(), end }));

export function decodeMark(message: Uint8Array): Mark {
  const { position, ring, end } = parse(message);
  return {
    position: wholeNumber(position, "position"),
    ring: ring === undefined ? ring : wholeNumber(ring, "ring"),
    end: end === "ring" || end === "recorder" ? end : undefined,
  };
}

export const encodeLoss = ({ reason, lost, unit }: Loss): Uint8Array =>
  Buffer.from(JSON.stringify({ reason, lost, unit }));

export function decodeLoss(message: Uint8Array): Loss {
  const { reason, lost, unit } = parse(message);
  if (typeof reason === "string" && typeof lost === "number" && typeof unit === "string") {
    return { reason, lost, unit } as Loss;
  }
  throw new Error("a loss lacks its reason, its amount or its unit");
}
