// A record's properties in order: the fixed fields, the constants and the tail, each field followed by its bit ranges.
import { isFixed, layersOf, mayOmit } from "../../model/members.js";
import type {
  BitRange,
  ConstantField,
  Field,
  FixedField,
  FixedType,
  IntType,
  RecordModel,
  TailField,
} from "../../model/model.js";
import { endOf } from "../shared/struct-shape.js";
import { hasOuterBlock, hasOwnChecksum, isInTail, isTruncated, mayBeAbsent } from "../shared/tail-shape.js";
import { heldIn, isCounted } from "../shared/type-shape.js";
import { type Access, assignValue, lendExtent, lendFixed, partLease } from "./access.js";
import { loadBits, spellBits, storeBits } from "./bit-ranges.js";
import { isAbsent, whyAbsent } from "./blocks.js";
import { putDefault } from "./constants.js";
import { memberOf } from "./member.js";
import type { ModuleScope } from "./module-scope.js";
import { IN_FUNCTION, IN_VIEW, Place } from "./place.js";
import { absentValue } from "./read.js";
import { type Holder, inOrder } from "./references.js";
import { exactly, isScalar, putConstant, type Scalar, spellConstant, storeScalar } from "./scalars.js";
import { block, type Code, docs, ifElse, operand, plus, quote } from "./syntax.js";
import { getInTail, setInFixedPart, setInTail } from "./tail/accessors.js";
import { blockSize, isStrided } from "./tail/walk.js";
import { jsonShape, rangeShape, rangeType, type Role, valueType } from "./value-types.js";
import { AS_EXPECTED, checkAbsent, writeFixed } from "./write.js";

export interface Property {
  readonly name: string;
  readonly docs: string[];
  /** Absent for a bit range or a constant. */
  readonly field?: Field;
  /** Whether writers can do without it. */
  readonly optional: boolean;
  /** Whether it reads as `undefined` from a record that lacks it. */
  readonly mayBeUndefined: boolean;
  type(role: Role): string;
  shape(): string;
  get(access: Access): Code;
  set(): Code;
}

/** A field of a fixed size, or one of its bit ranges, wherever it lies. */
interface Part {
  readonly range?: BitRange;
  load(place: Place, access: Access, lease?: string): string;
  /** What it reads as when the field is absent. */
  absent(access: Access): string;
  /** Writes `value`. In a draft, a value that is refused may leave anything behind. */
  store(place: Place, isDraft: boolean): Code;
}

const code = (text: string): string => (text.includes("`") ? text : `\`${text}\``);

function wholePart(scope: ModuleScope, record: RecordModel, field: FixedField | TailField, type: FixedType): Part {
  const member = memberOf(record, field);
  const { expect, default: byDefault } = field;
  const value = mayBeAbsent(field) ? "value!" : "value";
  return {
    load: (place, access, lease) => lendFixed(scope, type, place, member, access, lease),
    absent(access) {
      if (byDefault === undefined || (type.kind !== "array" && type.kind !== "bytes")) return absentValue(scope, field);
      const fill = block("(data, at) =>", putDefault(scope, type, IN_FUNCTION, member.label, byDefault));
      const view = lendFixed(scope, type, new Place("", "0"), member, "View", `$.privateLease(${type.size}, ${fill})`);
      return access === "View" ? view : `${view} as never`;
    },
    store(place, isDraft) {
      if (expect !== undefined) {
        return [
          `$.checkAgrees(${quote(member.label)}, value, ${spellConstant(type as Scalar, expect)}, ${AS_EXPECTED});`,
          putConstant(scope, type as Scalar, place, member.label, expect),
        ];
      }
      const check =
        value !== "value" && `if (value === undefined) $.refuseType(${quote(member.label)}, "a value", value);`;
      return [
        check,
        isDraft ? writeFixed(scope, type, place, member, "value") : assignValue(scope, type, place, member),
      ];
    },
  };
}

function rangePart(scope: ModuleScope, record: RecordModel, field: FixedField | TailField, range: BitRange): Part {
  const { label } = memberOf(record, range);
  const { expect, default: byDefault } = field;
  const whole = field.type as IntType;
  return {
    range,
    load: (place) => loadBits(scope, whole, range, place),
    absent: () => (typeof byDefault === "bigint" ? spellBits(range, byDefault) : "undefined"),
    store: (place) => [
      mayBeAbsent(field) && `if (value === undefined) $.refuseType(${quote(label)}, "a value", value);`,
      typeof expect === "bigint" &&
        `$.checkAgrees(${quote(label)}, value, ${spellBits(range, expect)}, ${AS_EXPECTED});`,
      storeBits(scope, whole, range, place, label, "value"),
    ],
  };
}

type Accessors = Pick<Property, "get" | "set">;

/** A change through an editor of one of its parts would go unseen by the record's checksum, or could end an array early. */
function lentAs<Given extends Role>(record: RecordModel, { type }: Field, access: Given): Given | "View" {
  const isMarked = layersOf(type).some((layer) => layer.kind === "sequence" && layer.count.kind === "until");
  return access === "Editor" && (isMarked || hasOwnChecksum(record)) ? "View" : access;
}

/** The size of a view's block, which was checked when the view was made. */
const blockInView = (holder: Holder): string =>
  hasOuterBlock(holder.record) ? "this.$block!" : blockSize(holder, "this.$end");

/** A field that a truncated block ends in, or before, is read and written in a copy. */
function whenTruncated(holder: Holder, field: FixedField, use: (copy: Place, held: string) => Code): Code {
  const { record } = holder;
  if (!isTruncated(record) || endOf(field) <= record.block!.least) return undefined;
  const copy = `const lease = $.zeroExtended(${IN_VIEW.plus(field.offset)}, held, ${field.type.size});`;
  return [
    `const held = ${plus(blockInView(holder), -field.offset)};`,
    block(`if (held < ${field.type.size})`, copy, use(new Place("lease.data", "0"), "held")),
  ];
}

function inFixedPart(scope: ModuleScope, record: RecordModel, field: FixedField, part: Part): Accessors {
  const place = IN_VIEW.plus(field.offset);
  const holder = { ...inOrder(scope, record, IN_VIEW), around: "this.$around" };
  const { label } = memberOf(record, part.range ?? field);
  const absent = (): string => isAbsent(holder, field, blockInView(holder));
  const refuse = (): string => {
    const why = whyAbsent(field);
    if (!part.range) return checkAbsent(scope, record, field, "value", why);
    return `$.checkAbsent(${quote(label)}, value, ${quote(why)}, ${part.absent("View")});`;
  };
  return {
    get(access) {
      const lent = lentAs(record, field, access);
      const cast = lent === "Editor" && !isScalar(field.type) ? " as never" : "";
      return [
        field.optional && `if (${absent()}) return ${part.absent(lent)};`,
        whenTruncated(holder, field, (copy) => `return ${operand(part.load(copy, "View", "lease"))}${cast};`),
        `return ${part.load(place, lent, field.optional ? partLease(access) : undefined)};`,
      ];
    },
    set() {
      const moving = setInFixedPart(scope, record, field, part.range, (start) =>
        part.store(start.plus(field.offset), true),
      );
      const reseal = hasOwnChecksum(record) && "$.reseal(this);";
      const store = moving ?? [part.store(place, false), reseal];
      const truncated = whenTruncated(holder, field, (copy, held) => [
        part.store(copy, true),
        `$.storeTruncated(${quote(label)}, lease, ${place}, ${held});`,
        reseal,
        "return;",
      ]);
      return field.optional ? ifElse(absent(), refuse(), store) : [truncated, store];
    },
  };
}

function inTail(scope: ModuleScope, record: RecordModel, field: TailField, part: Part): Accessors {
  const { range } = part;
  const { label } = memberOf(record, field);
  const blank = field.expect ?? 0n;
  const keepOthers = (place: Place): Code =>
    ifElse(
      "whole === undefined",
      putConstant(scope, field.type as Scalar, place, label, blank),
      storeScalar(scope, exactly(field.type as Scalar), place, label, "whole"),
    );
  return {
    get: (access) =>
      getInTail(
        scope,
        record,
        field,
        ({ start }) =>
          `return ${part.load(start, lentAs(record, field, access), partLease(access, record.tail.indexOf(field)))};`,
        () => part.absent(lentAs(record, field, access)),
      ),
    set: () =>
      setInTail(scope, record, field, {
        ...(range && { range, before: `const whole = this.${field.name};` }),
        store: (place) => [range && keepOthers(place), part.store(place, true)],
      }),
  };
}

const keptList = ({ name }: TailField): string => `$${name}$list`;

export function isListField(field: TailField): boolean {
  const type = heldIn(field.type);
  if (type.kind !== "sequence" || type.content.kind !== "array") return false;
  return !isFixed(type.content.element) && !(isCounted(type) && isStrided(type.content.element));
}

/** The fields in which a view keeps the lists that its getters last gave. */
export const keptLists = (record: RecordModel): string[] => record.tail.filter(isListField).map(keptList);

function variableAccessors(scope: ModuleScope, record: RecordModel, field: TailField): Accessors {
  const member = memberOf(record, field);
  const kept = `this.${keptList(field)}`;
  return {
    get: (access) =>
      getInTail(
        scope,
        record,
        field,
        (extent) => {
          const lent = lendExtent(scope, extent, member, lentAs(record, field, access), {
            lease: partLease(access, record.tail.indexOf(field)),
          });
          if (!isListField(field)) return `return ${lent};`;
          const resume = `if (${kept} !== undefined || list.length < 0) $.resume(list, ${kept});`;
          return [`const list = ${lent};`, resume, `return (${kept} = list);`];
        },
        () => absentValue(scope, field),
      ),
    set: () => [isListField(field) && `${kept} = undefined;`, setInTail(scope, record, field)],
  };
}

function fieldProperties(scope: ModuleScope, record: RecordModel, field: FixedField | TailField): Property[] {
  const type = heldIn(field.type);
  const place = (part: Part): Accessors =>
    isInTail(field) ? inTail(scope, record, field, part) : inFixedPart(scope, record, field, part);
  const mayBeUndefined = mayBeAbsent(field) && field.default === undefined;
  const orUndefined = (role: Role): string =>
    mayBeUndefined || (role === "Input" && mayBeAbsent(field)) ? " | undefined" : "";
  const whole: Property = {
    name: field.name,
    docs: docs(field.doc, code(field.declaration)),
    field,
    optional: isOptional(field, record.derived),
    mayBeUndefined,
    type: (role) => valueType(scope, type, lentAs(record, field, role)) + orUndefined(role),
    shape: () => jsonShape(scope, type),
    ...(isFixed(type)
      ? place(wholePart(scope, record, field, type))
      : variableAccessors(scope, record, field as TailField)),
  };
  const ranges = field.bits.map((range): Property => {
    const { name, low, high } = range;
    return {
      name,
      docs: docs(range.doc, `${low === high ? `Bit ${low}` : `Bits ${low} to ${high}`} of ${code(field.name)}.`),
      optional: true,
      mayBeUndefined,
      type: (role) => rangeType(scope, range, role) + orUndefined(role),
      shape: () => rangeShape(scope, range),
      ...place(rangePart(scope, record, field, range)),
    };
  });
  return [whole, ...ranges];
}

/** Whether an input may leave a field out. */
export const isOptional = (field: Field, derived: RecordModel["derived"], prefix = ""): boolean =>
  mayOmit(field, derived, prefix) ||
  field.bits.length > 0 ||
  ["fill", "condition", "overlaps", "optional"].some((key) => key in field);

function constantProperty(scope: ModuleScope, record: RecordModel, constant: ConstantField): Property {
  const { name, doc, declaration, type } = constant;
  const value = spellConstant(type as Scalar, constant.value);
  return {
    name,
    docs: docs(doc, code(declaration)),
    optional: true,
    mayBeUndefined: false,
    type: (role) => valueType(scope, type, role),
    shape: () => jsonShape(scope, type),
    get: () => `return ${value};`,
    set: () => `$.checkAgrees(${quote(memberOf(record, constant).label)}, value, ${value}, ${AS_EXPECTED});`,
  };
}

export function propertiesOf(scope: ModuleScope, record: RecordModel): Property[] {
  return [
    ...record.fields.flatMap((field) => fieldProperties(scope, record, field)),
    ...record.constants.map((constant) => constantProperty(scope, record, constant)),
    ...record.tail.flatMap((field) => fieldProperties(scope, record, field)),
  ];
}
