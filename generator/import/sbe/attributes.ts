// The attributes that change a message's bytes. Each is honoured where it stands, or the schema is refused.
import { isPowerOfTwo } from "../../source/integers.js";
import type { Element } from "./xml.js";

const PLACED = ["offset", "alignment"];
const USED = [...PLACED, "presence", "nullValue", "valueRef", "characterEncoding", "length"];

const HONOURED = new Map(
  Object.entries({
    messageSchema: ["byteOrder", "headerType"],
    type: [...USED, "primitiveType", "variableLength"],
    composite: [...PLACED, "presence"],
    enum: [...PLACED, "presence", "nullValue", "encodingType"],
    set: [...PLACED, "presence", "encodingType"],
    ref: USED,
    field: USED,
    message: ["blockLength"],
    group: ["blockLength", "dimensionType", "alignment", "presence"],
    data: ["characterEncoding", "presence"],
  }),
);

const CHANGE_BYTES = new Set([...HONOURED.values()].flat());

/** The values that ask for nothing. */
const IDLE: Partial<Record<string, string>> = { alignment: "1", variableLength: "false", presence: "required" };

export function checkAttributes(element: Element, byteOrder: string): void {
  const honoured = HONOURED.get(element.tag) ?? [];
  const idle: typeof IDLE = { ...IDLE, byteOrder };
  for (const attribute of CHANGE_BYTES) {
    const value = element.get(attribute);
    if (value === undefined || honoured.includes(attribute) || value === idle[attribute]) continue;
    element.refuse(`${attribute} on <${element.tag}> would change the bytes, and is not supported`, attribute);
  }
  if (element.get("offset") !== undefined && element.get("alignment") !== undefined) {
    element.refuse("give offset or alignment, not both", "alignment");
  }
  for (const child of element.children) checkAttributes(child, byteOrder);
}

export function alignmentOf(element: Element): number {
  const alignment = element.count("alignment") ?? 1;
  return isPowerOfTwo(alignment) ? alignment : element.refuse("alignment must be a power of two", "alignment");
}

export const sinceOf = (element: Element): number => element.count("sinceVersion") ?? 0;
