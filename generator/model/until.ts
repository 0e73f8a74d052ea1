// The value at which an array ends, and the bytes that stand for it.
import { looksNumeric } from "../source/integers.js";
import type { Scalar } from "../source/nodes.js";
import { refuse } from "../source/refusal.js";
import { quote } from "../source/wording.js";
import { readIntegerOfWidth, readValue } from "./constants.js";
import { firstMemberOf, isFixed } from "./members.js";
import type { Content, Count, FixedType, IntType, RecordModel, Type, VarintType } from "./model.js";
import { storedAs, unitSizeOf } from "./reprs.js";
import { storedBytes } from "./stored-bytes.js";

type Lead = FixedType | VarintType | undefined;

function unitOf(content: Exclude<Content, { kind: "array" }>): IntType {
  const encoding = content.kind === "string" ? content.encoding : undefined;
  const size = unitSizeOf(encoding ? { encoding } : {});
  return { kind: "int", size, signed: false, endian: encoding?.endsWith("be") ? "big" : "little", asNumber: false };
}

function leadOfRecord(record: RecordModel): Lead {
  if (record.size > 0) {
    const isSure = !record.block || (record.block.length !== "outer" && record.block.length !== "rest");
    return isSure ? leadOf({ kind: "record", size: record.size, record }) : undefined;
  }
  const [first] = record.tail;
  return first && !record.block && !first.condition && first.align === 1 ? leadOf(first.type) : undefined;
}

/** What every value of a type starts with, if that is sure. */
function leadOf(type: Type): Lead {
  if (isFixed(type)) {
    const { type: first, offset } = firstMemberOf(type);
    return offset > 0 ? undefined : first.kind === "string" || first.kind === "bytes" ? unitOf(first) : first;
  }
  if (type.kind === "varint") return type;
  if (type.kind === "nested") return leadOfRecord(type.record);
  if (type.kind === "choice") {
    const { tag } = type.union;
    return tag.in === "payload" && tag.field.offset === 0 ? leadOf(tag.field.type) : undefined;
  }
  if (type.kind === "sized") return undefined;
  if (type.count.kind === "prefix") return type.count.type;
  return type.count.kind === "terminator" && type.content.kind === "string" ? unitOf(type.content) : undefined;
}

export function readUntil(scalar: Scalar, content: Content): Count {
  const lead = content.kind === "array" ? leadOf(content.element) : unitOf(content);
  if (lead?.kind === "varint") {
    const value = readIntegerOfWidth(scalar, 7, lead.value.signed, "a varint of one byte");
    return { kind: "until", mark: Buffer.of(Number(value) & 0x7f).toString("hex"), value: `${value}` };
  }
  if (!lead || !["int", "char"].includes(storedAs(lead).kind)) {
    refuse(
      scalar,
      `to end at ${quote(scalar.text)}, each element must start with an integer, a char, an enum or a text`,
    );
  }
  // As in `null_value`, a digit is a code and not a character.
  const isCode = looksNumeric(scalar.text);
  const isCharacter = !isCode && lead.kind === "int";
  const value =
    isCode && storedAs(lead).kind === "char"
      ? readIntegerOfWidth(scalar, 8, false, "a char")
      : readValue(scalar, isCharacter && scalar.text.length === 1 ? { kind: "char", size: 1 } : lead);
  return { kind: "until", mark: storedBytes(lead, value).toString("hex"), value: `${value}` };
}
