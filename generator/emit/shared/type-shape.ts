// What any language's readers and writers need to know of one type in a record's tail.
import { boundsOf, isFixed, leafOf } from "../../model/members.js";
import type {
  FixedType,
  Formula,
  IntType,
  SequenceType,
  SizedType,
  Surrounded,
  Type,
  VarintType,
} from "../../model/model.js";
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
export const countPrefixOf = ({ count }: SequenceType): IntType | VarintType | undefined =>
  count.kind === "prefix" ? count.type : undefined;

export const isCounted = ({ count }: SequenceType): boolean => count.kind === "prefix" || count.kind === "amount";

/** Whether C's and Rust's writers fill its count in once they have written it. A varint must be known before. */
export const isCountedAfter = (type: SequenceType): boolean =>
  isCounted(type) && countPrefixOf(type)?.kind !== "varint";

/** The bytes that end an array with `until`. */
export const markOf = ({ count }: SequenceType): Buffer | undefined =>
  count.kind === "until" ? Buffer.from(count.mark, "hex") : undefined;

/** Whether a value may take no bytes. An element that takes none is refused, since a count of them could be endless. */
export const mayBeEmpty = (type: Type): boolean => boundsOf(type).minSize === 0;

/** So many elements of one list may take no bytes, where `allowsEmpty`. */
export const MOST_EMPTY = 1024;

/** Whether it counts blocks that may be empty, as those of an SBE group of constants are. If one is, all are. */
export function allowsEmpty(list: SequenceType): boolean {
  const element = listElementOf(list);
  return isCounted(list) && element?.kind === "nested" && element.blockLength !== undefined && mayBeEmpty(element);
}

export const refusesEmpty = (list: SequenceType): boolean => mayBeEmpty(listElementOf(list)!) && !allowsEmpty(list);

/** Whether a record or union is told anything by those around it. */
export const isSurrounded = ({ needs, outerAlign }: Surrounded): boolean => needs.length > 0 || outerAlign > 1;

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
