// A ring's header is read now and then, so one that holds only integers is described as data and needs no code.
import type { RecordShape } from "../records/codec.js";
import type { Lease } from "../records/lease.js";
import { defineHeader, type Header } from "../records/record.js";
import { RecordView } from "../records/record-view.js";
import { checkAgrees, refuseInteger } from "../records/refusals.js";
import { readInteger, writeInteger } from "./integers.js";
import type { IntegerSpec } from "./layout.js";

export interface HeaderInteger extends IntegerSpec {
  readonly name: string;
  readonly at: number;
  readonly expect?: bigint;
}

/** What an integer wider than 48 bits reads as is a `bigint`. */
const isWide = ({ size }: IntegerSpec): boolean => size > 6;

function read(data: DataView, at: number, field: HeaderInteger): number | bigint {
  const value = readInteger(data, at + field.at, field);
  return isWide(field) ? value : Number(value);
}

function checked(label: string, field: HeaderInteger, value: unknown): bigint {
  if (field.expect !== undefined) {
    checkAgrees(label, value, isWide(field) ? field.expect : Number(field.expect), "as the schema expects");
    return field.expect;
  }
  const max = 2n ** BigInt(8 * field.size - (field.signed ? 1 : 0)) - 1n;
  const min = field.signed ? -max - 1n : 0n;
  const isInteger = Number.isSafeInteger(value) || (isWide(field) && typeof value === "bigint");
  const integer = isInteger ? BigInt(value as number | bigint) : undefined;
  if (integer !== undefined && integer >= min && integer <= max) return integer;
  return isWide(field) ? refuseInteger(label, value, min, max) : refuseInteger(label, value, Number(min), Number(max));
}

export function integerHeader(name: string, fields: readonly HeaderInteger[]): Header {
  class View extends RecordView {
    constructor(lease: Lease, at: number, end: number) {
      super();
      this.$lease = lease;
      this.$at = at;
      this.$end = end;
    }

    get $type(): string {
      return name;
    }

    get $codec(): RecordShape {
      return shape;
    }
  }
  class Editor extends View {}

  for (const field of fields) {
    function get(this: View): number | bigint {
      return read(this.$lease.data, this.$at, field);
    }
    function set(this: View, value: unknown): void {
      writeInteger(this.$lease.data, this.$at + field.at, field, checked(`${name}.${field.name}`, field, value));
    }
    Object.defineProperty(View.prototype, field.name, { get });
    Object.defineProperty(Editor.prototype, field.name, { get, set });
  }

  const shape: RecordShape = {
    name,
    size: Math.max(...fields.map(({ at, size }) => at + size)),
    fields: Object.fromEntries(fields.map((field) => [field.name, isWide(field) ? "bigint" : "plain"])),
    View,
    Editor,
    read: (data, at) => Object.fromEntries(fields.map((field) => [field.name, read(data, at, field)])),
  };
  return defineHeader(shape);
}
