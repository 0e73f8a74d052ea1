// Getters and setters for what a plain member cannot hold, or holds where no pointer to its type may point.
import { isAtomic } from "../../model/atomics.js";
import { isFixed, isFlat } from "../../model/members.js";
import type { BitRange, FixedField, FixedType, TailField } from "../../model/model.js";
import { innermost } from "../../model/reprs.js";
import { type Code, lines, paragraphs } from "../shared/code.js";
import { isBigEndian, isOddWidth, rangeTypeOf, scalarOf, widthOf } from "../shared/scalars.js";
import { dimensionsOf, isAligned } from "../shared/struct-shape.js";
import { isInTail } from "../shared/tail-shape.js";
import { fixedElementOf, heldIn } from "../shared/type-shape.js";
import { docLines } from "../shared/user-text.js";
import type { Names } from "./names.js";
import { isOpaque, memberAlign, type Struct } from "./struct.js";
import { declare, docComment, inlineFunction } from "./syntax.js";
import { bitsFormatOf, formatOf, loadInteger, orderOf, paddedSize, valueType } from "./types.js";

/** How a value is moved to and from the address `at`. A setter that can refuse its value gives a status. */
interface Access {
  readonly type: string;
  readonly get: (at: string) => Code;
  readonly set: (at: string) => string;
  readonly canRefuse?: boolean;
}

const copied = (type: string, copy: string, size: number): Access => ({
  type,
  get: (at) => [`${type} value;`, `${copy}(&value, ${at}, ${size});`, "return value;"],
  set: (at) => `${copy}(${at}, &value, ${size})`,
});

function accessOf(leaf: FixedType, names: Names): Access {
  if (leaf.kind === "record") return copied(names.of(leaf.record), "memcpy", leaf.size);
  if (leaf.kind === "bytes") {
    return { type: "const uint8_t *", get: (at) => `return ${at};`, set: (at) => `memcpy(${at}, value, ${leaf.size})` };
  }
  if (leaf.kind === "string") {
    const [type, kind] = leaf.encoding ? ["layoutgen_text", "encoded"] : ["layoutgen_string", "string"];
    return {
      type,
      get: (at) => `return layoutgen_load_${kind}(${at}, ${paddedSize(leaf)});`,
      set: (at) => `layoutgen_store_${kind}(${at}, ${paddedSize(leaf)}, value)`,
      canRefuse: true,
    };
  }
  const scalar = scalarOf(leaf)!;
  const type = valueType(leaf, names);
  if (scalar.kind === "float" && scalar.size === 2) {
    return {
      type,
      get: (at) => `return layoutgen_load_half(${at}, ${orderOf(scalar)});`,
      set: (at) => `layoutgen_store_half(${at}, ${orderOf(scalar)}, value)`,
    };
  }
  if (scalar.kind === "float")
    return copied(type, isBigEndian(scalar) ? "layoutgen_copy_reversed" : "memcpy", leaf.size);
  const canRefuse = isOddWidth(scalar);
  return {
    type,
    get: (at) => `return ${loadInteger(leaf, at, names)};`,
    set: (at) => `layoutgen_store${canRefuse ? "_checked" : ""}(${at}, ${formatOf(leaf)}, (layoutgen_word)value)`,
    canRefuse,
  };
}

/** The same in one access, with acquire and with release. */
const atomically = ({ type, get, set }: Access, size: number): Access => ({
  type,
  get: (at) => [`uint64_t bits = layoutgen_acquire_field(${at}, ${size});`, get("&bits")],
  set: (at) => lines("uint64_t bits = 0;", `${set("&bits")};`, `layoutgen_release_field(${at}, ${size}, bits)`),
});

function rangeAccess(whole: FixedType, range: BitRange, names: Names): Access {
  const held = rangeTypeOf(range);
  const type = held.kind === "bool" ? "bool" : valueType(held, names);
  const bits = bitsFormatOf(whole, range);
  return {
    type,
    get: (at) => `return (${type})layoutgen_load_bits(${at}, ${bits});`,
    set: (at) => `layoutgen_store_bits(${at}, ${bits}, (layoutgen_word)value)`,
    canRefuse: held.kind === "enum" || (held.kind === "int" && widthOf(range) !== 8 * held.size),
  };
}

const indexNames = (count: number): string[] =>
  Array.from({ length: count }, (_, depth) => (count === 1 ? "index" : `index${depth}`));

export function emitAccessors({ record, members }: Struct, names: Names): Code {
  const self = `${names.of(record)} *record`;

  function getter(name: string, access: Access, indexes: readonly string[], at: string): Code {
    const parameters = [`const ${self}`, ...indexes.map((index) => `size_t ${index}`)];
    return inlineFunction(access.type, names.of(record, name), parameters, access.get(at));
  }

  function setter(name: string, target: string, access: Access, indexes: readonly string[], at: string): Code {
    const parameters = [target, ...indexes.map((index) => `size_t ${index}`), declare(access.type, "value")];
    const [result, body] = access.canRefuse
      ? ["layoutgen_status", `return ${access.set(at)};`]
      : ["void", `${access.set(at)};`];
    return inlineFunction(result, names.of(record, name), parameters, body);
  }

  function pair(field: string, access: Access, indexes: readonly string[], at: string): Code[] {
    return [getter(`get_${field}`, access, indexes, at), setter(`set_${field}`, self, access, indexes, at)];
  }

  function ofFixed(field: FixedField | TailField, type: FixedType): Code[] {
    const member = `record->${members.get(field)}`;
    const leaf = innermost(type);
    const indexes = indexNames(dimensionsOf(type).length);
    const element = member + indexes.map((index) => `[${index}]`).join("");
    const isBytes = leaf.kind === "string" || isOpaque(record, field, type);
    const isMisaligned = !isInTail(field) && !isAligned(record, field, memberAlign(record, field));
    const at = isBytes ? element : `&${element}`;
    if (isAtomic(type) && isFlat(record)) {
      const access = atomically(accessOf(leaf, names), leaf.size);
      return [
        getter(`load_${field.name}`, access, indexes, at),
        setter(`store_${field.name}`, self, access, indexes, at),
      ];
    }
    return [
      ...(isBytes || isMisaligned ? pair(field.name, accessOf(leaf, names), indexes, at) : []),
      ...field.bits.flatMap((range) => {
        const [get, set] = pair(range.name, rangeAccess(type, range, names), [], `&${member}`);
        return [[docComment(docLines(range)), get], set];
      }),
    ];
  }

  function ofElements(field: TailField, element: FixedType): Code[] {
    const strides = [element, ...dimensionsOf(element).map((array) => array.element)];
    const indexes = indexNames(strides.length);
    const distance = strides.map(({ size }, depth) => `${indexes[depth]} * ${size}`).join(" + ");
    const access = accessOf(innermost(element), names);
    return [
      getter(`get_${field.name}`, access, indexes, `(const uint8_t *)record->${members.get(field)}.data + ${distance}`),
      [
        docComment([
          `Writes into a buffer of ${element.size} bytes for each element, for \`${field.name}\` to point to.`,
        ]),
        setter(`put_${field.name}`, "void *elements", access, indexes, `(uint8_t *)elements + ${distance}`),
      ],
    ];
  }

  function ofTail(field: TailField): Code[] {
    const type = heldIn(field.type);
    if (isFixed(type)) return ofFixed(field, type);
    const element = fixedElementOf(type);
    return element ? ofElements(field, element) : [];
  }

  return paragraphs([...record.fields.flatMap((field) => ofFixed(field, field.type)), ...record.tail.flatMap(ofTail)]);
}
