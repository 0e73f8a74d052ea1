// What any language's readers and writers need to know of one type in a record's tail.
import { boundsOf, isFixed, leafOf } from "../../model/members.js";
import type { FixedType, Formula, IntType, SequenceType, SizedType, Type } from "../../model/model.js";
import { unitSizeOf } from "../../model/reprs.js";

/** The type of the value, without the length that only says where it ends. */
export const heldIn = (type: Type): Exclude<Type, SizedType> => (type.kind === "sized" ? heldIn(type.inner) : type);

const elementIn = (type: Type): Type | undefined =>
  type.kind === "sequence" && type.content.kind === "array" ? type.content.element : undefined;

/** The element of a counted array whose elements all take as many bytes. */
export function fixedElementOf(type: Type): FixedType | undefined {
  const element = elementIn(type);
  return element && isFixed(element) ? element : undefined;
}

/** The element of a list, which is an array whose elements vary in size. */
export function listElementOf(type: Type): Type | undefined {
  const element = elementIn(type);
  return element && !isFixed(element) ? element : undefined;
}

/** The bytes in each code unit, byte or element that a sequence counts. A list has no such size. */
export function unitOf(type: SequenceType): number | undefined {
  const { content } = type;
  if (content.kind === "array") return fixedElementOf(type)?.size;
  return content.kind === "string" ? unitSizeOf(content) : 1;
}

/** The integer before a sequence that counts it. */
export const countPrefixOf = ({ count }: SequenceType): IntType | undefined =>
  count.kind === "prefix" ? count.type : undefined;

/** Whether a value may take no bytes. An element that takes none is refused, since a count of them could be endless. */
export const mayBeEmpty = (type: Type): boolean => boundsOf(type).minSize === 0;

export interface Given extends Formula {
  readonly kind: "blockLength" | "tag";
}

/** What the enclosing record tells the record or union at the bottom of a type. */
export function givenTo(type: Type): Given | undefined {
  const leaf = leafOf(type);
  if (leaf.kind === "nested" && leaf.blockLength) return { kind: "blockLength", ...leaf.blockLength };
  return leaf.kind === "choice" && leaf.tag ? { kind: "tag", reference: leaf.tag, scale: 1, addend: 0 } : undefined;
}

const isPaddedText = (type: Type): type is SequenceType =>
  type.kind === "sequence" && type.content.kind === "string" && type.content.pad !== undefined;

/** Whether it is a text that writers fill out to whatever length is stated around it. */
export const isPaddedRest = (type: Type): boolean => isPaddedText(type) && type.count.kind === "rest";

/** What a padded text is filled out to: its own count, or else the `byteLength` around it. */
export function paddingTarget(type: Type, byteLength?: Formula): { formula: Formula; inBytes: boolean } | undefined {
  if (!isPaddedText(type)) return undefined;
  const { count } = type;
  if (count.kind === "amount" && typeof count.amount !== "number") return { formula: count.amount, inBytes: false };
  return count.kind === "rest" && byteLength ? { formula: byteLength, inBytes: true } : undefined;
}
