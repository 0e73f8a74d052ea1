// A record's properties in order: each fixed field, followed by its bit ranges, and then the variable fields.
import type { BitRange, FixedField, IntType, RecordModel, VariableField } from "../../model/model.js";
import { type Access, arrayClass, assignValue, lendValue } from "./access.js";
import { bitsType, loadBits, storeBits } from "./bit-ranges.js";
import { memberOf } from "./member.js";
import type { ModuleScope } from "./module-scope.js";
import { IN_VIEW } from "./place.js";
import { putConstant, type Scalar, spellConstant } from "./scalars.js";
import { type Code, docs, quote } from "./syntax.js";
import { contentType, jsonShape, type Role, valueType } from "./value-types.js";
import { countFields, variableFields } from "./variable-fields.js";
import { AS_EXPECTED, writeArray } from "./write.js";

export interface Property {
  readonly name: string;
  readonly docs: string[];
  /** Whether writers can do without it. */
  readonly optional: boolean;
  type(role: Role): string;
  shape(): string;
  get(access: Access): Code;
  set(): Code;
}

const code = (text: string): string => (text.includes("`") ? text : `\`${text}\``);

function fixedProperty(scope: ModuleScope, record: RecordModel, field: FixedField, counted?: number): Property {
  const { name, type, expect } = field;
  const member = memberOf(record, field);
  const place = IN_VIEW.plus(field.offset);
  return {
    name,
    docs: docs(field.doc, code(field.declaration)),
    optional: expect !== undefined || counted !== undefined || field.fill !== undefined || field.bits.length > 0,
    type: (role) => valueType(scope, type, role),
    shape: () => jsonShape(scope, type),
    get: (access) => `return ${lendValue(scope, type, place, member, access)};`,
    set() {
      if (counted !== undefined) return `$.assignCount(${variableFields(scope, record)}, this, ${counted}, value);`;
      if (expect === undefined) return assignValue(scope, type, place, member);
      return [
        `$.checkAgrees(${quote(member.label)}, value, ${spellConstant(type as Scalar, expect)}, ${AS_EXPECTED});`,
        putConstant(scope, type as Scalar, place, member.label, expect),
      ];
    },
  };
}

function bitsProperty(scope: ModuleScope, record: RecordModel, field: FixedField, range: BitRange): Property {
  const { name, low, high } = range;
  const { label } = memberOf(record, range);
  const whole = field.type as IntType;
  const place = IN_VIEW.plus(field.offset);
  const type = bitsType(range);
  return {
    name,
    docs: docs(`${low === high ? `Bit ${low}` : `Bits ${low} to ${high}`} of ${code(field.name)}.`),
    optional: true,
    type: (role) => (role === "Input" && type === "bigint" ? "bigint | number" : type),
    shape: () => (type === "bigint" ? '"bigint"' : '"plain"'),
    get: () => `return ${loadBits(whole, range, place)};`,
    set() {
      if (typeof field.expect !== "bigint") return storeBits(scope, whole, range, place, label, "value");
      const bits = BigInt.asUintN(high - low + 1, field.expect >> BigInt(low));
      const expected = type === "boolean" ? String(bits === 1n) : `${bits}${type === "bigint" ? "n" : ""}`;
      return [
        `$.checkAgrees(${quote(label)}, value, ${expected}, ${AS_EXPECTED});`,
        storeBits(scope, whole, range, place, label, "value"),
      ];
    },
  };
}

function variableProperty(scope: ModuleScope, record: RecordModel, field: VariableField, index: number): Property {
  const { name, content } = field;
  const member = memberOf(record, field);
  return {
    name,
    docs: docs(field.doc, code(field.declaration)),
    optional: false,
    type: (role) => valueType(scope, contentType(field), role),
    shape: () => jsonShape(scope, contentType(field)),
    get(access) {
      const fields = variableFields(scope, record);
      return [
        `const start = ${fields}.start(${IN_VIEW}, this.$end, ${index});`,
        `const length = ${fields}.count(${IN_VIEW}, this.$end, ${index}, start);`,
        content.kind === "string" && "return $.getText(this.$lease.data, start, length);",
        content.kind === "bytes" && `return new $.Bytes${access}(this.$lease, start, start + length);`,
        content.kind === "array" &&
          `return new ${arrayClass(scope, content.element, member, access)}(this.$lease, start, length);`,
      ];
    },
    set() {
      const target = `${variableFields(scope, record)}, this, ${index}`;
      if (content.kind !== "array") return `$.assign${content.kind === "string" ? "Text" : "Bytes"}(${target}, value);`;
      return `$.assignArray(${target}, ${writeArray(scope, content.element, member)}, value);`;
    },
  };
}

export function propertiesOf(scope: ModuleScope, record: RecordModel): Property[] {
  const counts = countFields(record);
  return [
    ...record.fields.flatMap((field) => [
      fixedProperty(scope, record, field, counts.get(field.name)),
      ...field.bits.map((range) => bitsProperty(scope, record, field, range)),
    ]),
    ...record.variableFields.map((field, index) => variableProperty(scope, record, field, index)),
  ];
}
