// Reads and writes whole structures, for what happens once for each publisher rather than for each record.
import { getBytes, moveArray } from "../../records/memory.js";
import { readInteger, writeInteger } from "../../rings/integers.js";
import type { IntegerSpec } from "../../rings/layout.js";

export interface Structure {
  readonly size: number;
  readonly fields: Readonly<Record<string, IntegerSpec & { readonly at: number }>>;
  /** The name of a string that follows the fields, after its length. */
  readonly text?: string;
}

/** A command or a notice. */
export interface Message extends Structure {
  readonly type: number;
}

export type Values<S extends Structure> = {
  readonly [Name in keyof S["fields"]]: S["fields"][Name]["size"] extends 8 ? bigint : number;
} & (S extends { readonly text: infer Name extends string } ? Readonly<Record<Name, string>> : unknown);

const TEXT_LENGTH_SIZE = 4;

/** Gives nothing if it does not end by `end`. */
export function decode<S extends Structure>(
  structure: S,
  data: DataView,
  at: number,
  end: number,
): Values<S> | undefined {
  const { size, fields, text } = structure;
  const textAt = at + size + (text ? TEXT_LENGTH_SIZE : 0);
  if (at < 0 || textAt > end) return undefined;
  const values: Record<string, number | bigint | string> = {};
  for (const [name, field] of Object.entries(fields)) {
    const value = readInteger(data, at + field.at, field);
    values[name] = field.size === 8 ? value : Number(value);
  }
  if (text) {
    const length = data.getUint32(at + size, true);
    if (textAt + length > end) return undefined;
    values[text] = new TextDecoder().decode(getBytes(data, textAt, length));
  }
  return values as Values<S>;
}

export function encode({ size, fields, text }: Structure, values: Record<string, number | bigint | string>): DataView {
  const bytes = text ? new TextEncoder().encode(values[text] as string) : undefined;
  const data = new DataView(new ArrayBuffer(size + (bytes ? TEXT_LENGTH_SIZE + bytes.length : 0)));
  for (const [name, field] of Object.entries(fields)) writeInteger(data, field.at, field, BigInt(values[name]!));
  if (bytes) {
    data.setUint32(size, bytes.length, true);
    moveArray(bytes, data, size + TEXT_LENGTH_SIZE);
  }
  return data;
}
