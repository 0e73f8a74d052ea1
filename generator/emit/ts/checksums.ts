import type { Checksum, Field, IntType } from "../../model/model.js";
import { loadInteger, putInteger } from "./integers.js";
import { memberOf } from "./member.js";
import type { Place } from "./place.js";
import type { Holder } from "./references.js";
import { type Code, quote } from "./syntax.js";

const FUNCTIONS: Record<Checksum, string> = { crc32: "$.crc32", crc32c: "$.crc32c", crc16_ccitt: "$.crc16Ccitt" };

/** Of the bytes from the record's start up to the field's `place`. */
const sumOf = ({ place: start }: Holder, { checksum }: Field, place: Place): string =>
  `${FUNCTIONS[checksum!]}(${start}, ${place.at})`;

export const putChecksum = (holder: Holder, field: Field, place: Place): Code =>
  putInteger(holder.scope, field.type as IntType, place, sumOf(holder, field, place));

export function checkChecksum(holder: Holder, field: Field, place: Place): Code {
  const { label } = memberOf(holder.record, field);
  const stored = loadInteger(field.type as IntType, place, label);
  return `$.checkChecksum(${quote(label)}, ${stored}, ${sumOf(holder, field, place)});`;
}
