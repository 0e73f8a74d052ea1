// The <types> of an SBE schema: simple types, enums, sets and composites.
import { MAX_NESTING } from "../../source/limits.js";
import { nearest } from "../../source/suggest.js";
import { quote } from "../../source/wording.js";
import { field, type Draft, type Keys, type Value } from "../draft.js";
import { Names } from "../names.js";
import { alignmentOf, sinceOf } from "./attributes.js";
import { Block, docOf } from "./block.js";
import { literal, type Nulls, nullsOf, type Primitive, PRIMITIVES } from "./primitives.js";
import type { Element } from "./xml.js";

/** A type as a field spells it. */
export interface Encoding {
  readonly keys: Keys;
  /** On the wire, so 0 for a constant. */
  readonly size: number;
  /** What is stored for a null, if the type can have one. */
  readonly nulls?: Nulls | undefined;
  /** For a type that cannot: makes it possible to leave an optional field of it out, and gives that field's keys. */
  readonly makeOmittable?: () => Keys;
  readonly isOptional?: boolean;
  /** The type's own `sinceVersion`. */
  readonly since?: number;
  /** The version that added a member to it, which SBE does not provide for. B3 has done so all the same. */
  readonly grewAt?: number;
  /** The greatest `alignment` among its members. */
  readonly align?: number;
  /** What a `nullValue` on a field is a value of. */
  readonly primitive?: Primitive | undefined;
  /** The name under which `types` has it, with its null if it is optional. */
  readonly alias?: () => string;
}

const MOST_DECIMALS = 18;

function presenceOf(element: Element): string | undefined {
  const presence = element.get("presence");
  if (presence === undefined || ["required", "optional", "constant"].includes(presence)) return presence;
  element.refuse(`presence is required, optional or constant, not ${quote(presence)}`, "presence");
}

export class Encodings {
  readonly #draft: Draft;
  readonly #declared = new Map<string, Element>();
  readonly #known = new Map<Element, Encoding>();
  readonly #open = new Set<Element>();
  /** For each enum, its values' names in the schema. */
  readonly #valueNames = new Map<Element, Map<string, string>>();

  constructor(draft: Draft, elements: readonly Element[]) {
    this.#draft = draft;
    for (const element of elements) {
      if (this.#declared.has(element.name)) element.refuse(`there are two types named ${quote(element.name)}`, "name");
      this.#declared.set(element.name, element);
    }
  }

  /** The type that an attribute of `user` names. */
  find(user: Element, attribute: string, name = user.required(attribute)): Element {
    const found = this.#declared.get(name);
    if (found) return found;
    const guess = nearest(name, [...this.#declared.keys(), ...PRIMITIVES.keys()]);
    user.refuse(
      `unknown type ${quote(name)}${guess === undefined ? "" : `; did you mean ${quote(guess)}?`}`,
      attribute,
    );
  }

  /** The keys of a <field>, or of a member of a composite. One of a version after `since` is not made null by default. */
  use(element: Element, owner: string, since = Infinity): Encoding {
    const presence = presenceOf(element);
    const reference = element.get("valueRef");
    if (presence === "constant" && reference !== undefined) return this.#enumConstant(element, reference);
    const isReference = element.tag === "field" || element.tag === "ref";
    const type = isReference ? this.#referred(element) : this.#encoding(element, owner);
    if (type.size === 0) return type;
    if (presence === "constant")
      element.refuse("a constant field needs a valueRef, a value, or a type that is constant");
    const isOptional = presence === undefined ? Boolean(type.isOptional) : presence === "optional";
    const ownNulls = isReference && type.primitive ? nullsOf(element, type.primitive) : undefined;
    const use = {
      ...type,
      nulls: ownNulls ?? type.nulls,
      since: Math.max(sinceOf(element), type.since ?? 0),
      isOptional,
    };
    const mayBeAbsent = use.since > since;
    if (
      type.alias &&
      isReference &&
      !ownNulls &&
      isOptional === Boolean(type.isOptional) &&
      !(isOptional && mayBeAbsent)
    ) {
      return { ...use, keys: { repr: type.alias() } };
    }
    return { ...use, keys: this.#keys(use, mayBeAbsent) };
  }

  /** The type that a <field> or a <ref> names, with what it says of that itself. */
  #referred(element: Element): Encoding {
    const primitive = !this.#declared.has(element.required("type")) && PRIMITIVES.get(element.get("type")!);
    if (primitive) return this.#simple(element, primitive);
    const type = this.find(element, "type");
    const isRestated =
      ["length", "characterEncoding"].some((key) => ![undefined, type.get(key)].includes(element.get(key))) ||
      (presenceOf(element) === "constant" && element.text !== "");
    if (!isRestated) return this.#encoding(type);
    if (type.tag !== "type") element.refuse(`only a <type> can be given a length, an encoding or a value here`);
    return { ...this.#simple(element.over(type), this.primitiveOf(type)), since: sinceOf(type) };
  }

  #keys({ keys, nulls, makeOmittable, isOptional }: Encoding, mayBeAbsent: boolean): Keys {
    if (!isOptional) return keys;
    return nulls ? { ...keys, ...nulls, default: mayBeAbsent ? undefined : null } : { ...keys, ...makeOmittable?.() };
  }

  /** `owner` is the composite that it is written in, if any. */
  #encoding(element: Element, owner?: string): Encoding {
    const known = this.#known.get(element);
    if (known) return known;
    if (this.#open.has(element)) element.refuse(`${quote(element.name)} contains itself`);
    if (this.#open.size === MAX_NESTING) element.refuse(`types nest deeper than the limit of ${MAX_NESTING}`);
    this.#open.add(element);
    const takeName = (): string => {
      const scoped = `${owner}_${element.name}`;
      if (owner === undefined) return this.#draft.names.take(element.name);
      return this.#draft.names.take(this.#declared.has(element.name) ? scoped : element.name, scoped);
    };
    const read = this.#read(element, takeName);
    const encoding = { ...read, since: Math.max(sinceOf(element), read.since ?? 0) };
    this.#open.delete(element);
    this.#known.set(element, encoding);
    return encoding;
  }

  #read(element: Element, takeName: () => string): Encoding {
    switch (element.tag) {
      case "type": {
        const encoding = this.#simple(element, this.primitiveOf(element));
        const isWorthAName = encoding.isOptional && /^[iuf]\d+$/.test(String(encoding.keys.repr));
        return isWorthAName ? this.#named(encoding, takeName) : encoding;
      }
      case "enum":
        return this.#enum(element, takeName());
      case "set":
        return this.#set(element, takeName());
      case "composite": {
        const decimal = this.#decimal(element);
        return decimal ? this.#named(decimal, takeName) : this.composite(element, takeName());
      }
      default:
        element.refuse(`expected <type>, <composite>, <enum> or <set>, found <${element.tag}>`);
    }
  }

  #named(encoding: Encoding, takeName: () => string): Encoding {
    let name: string | undefined;
    const alias = (): string => {
      name ??= takeName();
      this.#draft.define("types", name, this.#keys(encoding, false));
      return name;
    };
    return { ...encoding, alias };
  }

  /** The primitive type of a <type>, or of the one that a <ref> names. */
  primitiveOf(element: Element): Primitive {
    const type = element.tag === "ref" ? this.find(element, "type") : element;
    const name = type.required("primitiveType");
    return PRIMITIVES.get(name) ?? type.refuse(`unknown primitive type ${quote(name)}`, "primitiveType");
  }

  /** The keys that make bytes text, or nothing if they must stay bytes. Chars with no encoding may be any bytes. */
  textKeys(element: Element, { repr }: Primitive, owner: string): Keys | undefined {
    const name = element.get("characterEncoding");
    if (name === undefined) return repr === "char" ? { encoding: "latin1" } : undefined;
    const word = name.toLowerCase().replace(/[-_]/g, "");
    if (["utf8", "ascii", "usascii"].includes(word)) return {};
    if (["iso88591", "latin1"].includes(word)) return { encoding: "latin1" };
    const [, encoding, order] = /^(utf16|utf32)(le|be)$/.exec(word) ?? [];
    if (encoding) return { encoding, endian: order === "be" ? "big" : "little" };
    this.#draft.warnings.add(`${owner} is kept as bytes: the encoding ${quote(name)} has no repr`);
    return undefined;
  }

  #simple(element: Element, primitive: Primitive): Encoding {
    const { repr, size } = primitive;
    const presence = presenceOf(element);
    if (presence === "constant") {
      const reference = element.get("valueRef");
      if (reference !== undefined) return this.#enumConstant(element, reference);
      const { text } = element;
      if (repr !== "char" || text.length === 1)
        return { keys: { repr, const: literal(text, primitive, element) }, size: 0 };
      return { keys: { repr: `string[${Buffer.byteLength(text) || 1}]`, const: text }, size: 0 };
    }
    const length = element.get("variableLength") === "true" ? 0 : (element.count("length") ?? 1);
    if (length === 0) element.refuse("a type of length 0 is only for the varData of a <data> field", "length");
    const isOptional = presence === "optional";
    const nulls = nullsOf(element, primitive) ?? { null_value: primitive.nullValue };
    if (length === 1 || (repr !== "char" && repr !== "u8")) {
      return {
        keys: { repr: length === 1 ? repr : `${repr}[${length}]` },
        size: size * length,
        nulls,
        isOptional,
        primitive,
      };
    }
    const text = this.textKeys(element, primitive, element.name);
    const units = length / ({ utf16: 2, utf32: 4 }[String(text?.encoding)] ?? 1);
    if (!text || !Number.isInteger(units)) {
      const nullByte = nulls.null_value === "max" ? 0xff : nulls.null_value;
      return {
        keys: { repr: `bytes[${length}]` },
        size: length,
        isOptional,
        makeOmittable: () => ({ default: nullByte }),
      };
    }
    const pad = element.get("characterEncoding") === undefined ? "zeros" : undefined;
    return {
      keys: { repr: `string[${units}]`, pad, ...text },
      size: length,
      isOptional,
      makeOmittable: () => ({ default: "" }),
    };
  }

  #enumConstant(element: Element, reference: string): Encoding {
    const dot = reference.lastIndexOf(".");
    const type = this.find(element, "valueRef", reference.slice(0, Math.max(dot, 0)));
    const { keys } = this.#encoding(type);
    const name = this.#valueNames.get(type)?.get(reference.slice(dot + 1));
    if (name === undefined) element.refuse(`${quote(reference)} is not a value of an enum`, "valueRef");
    return { keys: { repr: keys.repr, const: name }, size: 0 };
  }

  /** What an enum or a set is stored as. */
  #storage(element: Element): { primitive: Primitive; declared: Element } {
    const name = element.required("encodingType");
    const declared = PRIMITIVES.has(name) ? element : this.find(element, "encodingType");
    const primitive = PRIMITIVES.get(name) ?? this.primitiveOf(declared);
    if (primitive.repr.startsWith("f")) element.refuse(`<${element.tag}> must be stored as an integer`, "encodingType");
    return { primitive, declared };
  }

  #enum(element: Element, name: string): Encoding {
    const { primitive, declared } = this.#storage(element);
    let nulls = nullsOf(element, primitive) ?? nullsOf(declared, primitive) ?? { null_value: primitive.nullValue };
    if (element.children.some(({ text }) => text === "0")) nulls = { null_value: nulls.null_value };
    const isOptional = (presenceOf(element) ?? presenceOf(declared)) === "optional";
    const optional = { size: primitive.size, nulls, isOptional, primitive };
    if (element.children.length === 0) return { keys: { repr: primitive.repr }, ...optional };
    const names = new Names();
    const chosen = new Map(element.children.map((value) => [value.name, names.take(value.name)]));
    const values = new Map<string, Value>();
    for (const value of element.children) {
      if (values.has(chosen.get(value.name)!)) value.refuse(`there are two values named ${quote(value.name)}`, "name");
      values.set(chosen.get(value.name)!, literal(value.text || " ", primitive, value));
    }
    this.#valueNames.set(element, chosen);
    this.#draft.define("enums", name, { doc: docOf(element), repr: primitive.repr, values });
    return { keys: { repr: name }, ...optional };
  }

  #set(element: Element, name: string): Encoding {
    const { size } = this.#storage(element).primitive;
    const names = new Names();
    const bits = new Map<string, Value>();
    for (const choice of element.children) {
      const bit = /^\d+$/.test(choice.text) ? Number(choice.text) : Infinity;
      if (bit >= size * 8) choice.refuse(`${quote(choice.text)} is not a bit from 0 to ${size * 8 - 1}`);
      bits.set(names.take(choice.name), bit);
    }
    const word = names.take("bits");
    const define = (byDefault?: 0): Keys => {
      const keys = { repr: `u${size * 8}`, default: byDefault, bits: bits.size > 0 ? bits : undefined };
      this.#draft.define("records", name, { doc: docOf(element), fields: new Map([[word, field(keys)]]) });
      return {};
    };
    define();
    return {
      keys: { repr: name },
      size,
      isOptional: presenceOf(element) === "optional",
      makeOmittable: () => define(0),
    };
  }

  /** A mantissa with a constant exponent is one number. */
  #decimal(element: Element): Encoding | undefined {
    const { children } = element;
    const [mantissa, exponent] = ["mantissa", "exponent"].map((name) => {
      const member = children.find((child) => child.get("name")?.toLowerCase() === name);
      const type = member?.tag === "ref" ? this.find(member, "type") : member;
      const isPlain = type?.tag === "type" && !member!.count("offset") && alignmentOf(member!) === 1;
      return isPlain ? this.#simple(member!.over(type), this.primitiveOf(type)) : undefined;
    });
    const power = exponent?.keys.const;
    if (children.length !== 2 || !mantissa?.size || !/^[iu]\d+$/.test(String(mantissa.keys.repr))) return undefined;
    if (typeof power !== "bigint" || power > 0n || power < -MOST_DECIMALS) return undefined;
    const isOptional = Boolean(mantissa.isOptional) || presenceOf(element) === "optional";
    return { ...mantissa, isOptional, keys: { ...mantissa.keys, decimals: Number(-power) || undefined } };
  }

  /** `extra` has more keys for some members, by name. */
  composite(element: Element, name: string, extra: ReadonlyMap<string, Keys> = new Map()): Encoding {
    const names = new Names();
    const block = new Block();
    const members = element.children.map((member) => {
      const used = this.use(member, name);
      const keys = { ...used.keys, ...(used.size > 0 && extra.get(member.name)) };
      block.add(names.take(member.name), member, { ...used, keys });
      return used;
    });
    const stored = members.filter(({ size }) => size > 0);
    const since = Math.max(
      sinceOf(element),
      stored.reduce((least, each) => Math.min(least, each.since ?? 0), stored[0]?.since ?? 0),
    );
    const grewAt = stored.reduce((most, each) => Math.max(most, each.since ?? 0, each.grewAt ?? 0), 0);
    this.#draft.define("records", name, { doc: docOf(element), fields: block.fields });
    const first = stored[0];
    return {
      keys: { repr: name },
      size: block.end,
      align: block.align,
      since,
      ...(grewAt > since && { grewAt }),
      isOptional: presenceOf(element) === "optional",
      nulls: first?.nulls && { null_value: first.nulls.null_value },
      primitive: first?.primitive,
    };
  }

  /** The composites that have those members. */
  having(members: readonly string[]): Element[] {
    const has = ({ children }: Element, member: string): boolean =>
      children.some((child) => child.get("name") === member);
    return [...this.#declared.values()].filter((type) => members.every((member) => has(type, member)));
  }

  /** A composite that has the members that SBE gives a meaning. */
  withMembers(user: Element, attribute: string, name: string, members: readonly string[]): Element {
    const type = this.find(user, attribute, name);
    const missing = members.find((member) => !type.children.some((child) => child.get("name") === member));
    if (missing !== undefined) type.refuse(`${quote(name)} must be a composite with a member ${missing}`);
    return type;
  }
}
