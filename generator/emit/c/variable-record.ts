import type { FixedType, RecordModel, VariableField } from "../../model/model.js";
import type { Code } from "../shared/code.js";
import { countsOf, elementSizeOf, hasConstants, needsSealing, recordIn } from "../shared/struct-shape.js";
import { boundsCheck, emitCodec } from "./codec.js";
import { constantsCheck, forEachRecord, sealCall } from "./constants.js";
import type { Names } from "./names.js";
import type { MemberNames } from "./struct.js";
import { plus } from "./syntax.js";
import { formatOf } from "./types.js";

export function emitVariableFunctions(record: RecordModel, members: MemberNames, names: Names): Code {
  const fields = record.variableFields;
  const fixedSize = names.of(record, "SIZE");
  const counts = [...countsOf(record)];
  const member = (field: VariableField): string => `record->${members.get(field)}`;
  const length = (field: VariableField): string => `${member(field)}.length`;
  const byteLength = (field: VariableField): string =>
    elementSizeOf(field) === 1 ? length(field) : `${length(field)} * ${elementSizeOf(field)}`;
  const refuseIf = (condition: string): string => `if (${condition}) return LAYOUTGEN_OUT_OF_RANGE;`;
  const checkCount = (field: VariableField, type: FixedType): string =>
    refuseIf(`!layoutgen_count_fits(${length(field)}, ${formatOf(type)})`);

  function put(field: VariableField): Code {
    const { content, count } = field;
    const nested = content.kind === "array" && recordIn(content.element, needsSealing);
    return [
      count.kind === "prefix" && `at = layoutgen_put_count(at, ${formatOf(count.type)}, ${length(field)});`,
      `layoutgen_put(at, ${member(field)}.data, ${byteLength(field)});`,
      nested && forEachRecord(nested, "at", byteLength(field), (each) => `${names.of(nested, "seal")}(${each});`),
      field !== fields.at(-1) && `at += ${byteLength(field)};`,
    ];
  }

  function countOf(field: VariableField): string {
    const { count } = field;
    if (count.kind === "prefix") return `layoutgen_take_count(&input, ${formatOf(count.type)})`;
    if (count.kind === "field")
      return `layoutgen_load_count(&record->${members.get(count.field)}, ${formatOf(count.field.type)})`;
    return elementSizeOf(field) === 1 ? "input.left" : `input.left / ${elementSizeOf(field)}`;
  }

  const take = (field: VariableField): string =>
    field.content.kind === "string"
      ? `${member(field)} = layoutgen_take_string(&input, ${countOf(field)});`
      : `${member(field)} = layoutgen_take(&input, ${countOf(field)}, ${elementSizeOf(field)});`;

  function checkElements(field: VariableField): Code {
    const nested = field.content.kind === "array" && recordIn(field.content.element, hasConstants);
    if (!nested) return [];
    return forEachRecord(nested, `(const uint8_t *)${member(field)}.data`, byteLength(field), (each) => {
      return `if (!${names.of(nested, "has_constants")}(${each})) return LAYOUTGEN_LAYOUT_MISMATCH;`;
    });
  }

  const prefixes = fields.flatMap(({ count }) => (count.kind === "prefix" ? [count.type.size] : []));
  const encodedSize = [
    `size_t size = ${plus(
      fixedSize,
      prefixes.reduce((sum, size) => sum + size, 0),
    )};`,
    fields.map((field) => `size = layoutgen_add_size(size, ${length(field)}, ${elementSizeOf(field)});`),
    "return size;",
  ];
  const encode = [
    counts.map(([{ type }, [first, ...others]]) => [
      checkCount(first!, type),
      others.map((other) => refuseIf(`${length(other)} != ${length(first!)}`)),
    ]),
    fields.map((field) => field.count.kind === "prefix" && checkCount(field, field.count.type)),
    boundsCheck(`${names.of(record, "encoded_size")}(record)`),
    "uint8_t *at = (uint8_t *)bytes;",
    record.size > 0 && [
      `memcpy(at, record, ${fixedSize});`,
      sealCall(record, "at", names),
      counts.map(
        ([{ offset, type }, [first]]) =>
          `layoutgen_store(${plus("at", offset)}, ${formatOf(type)}, ${length(first!)});`,
      ),
      `at += ${fixedSize};`,
    ],
    fields.map(put),
    "return LAYOUTGEN_OK;",
  ];
  const decode = [
    record.size > 0 && [boundsCheck(fixedSize), constantsCheck(record, names), `memcpy(record, bytes, ${fixedSize});`],
    `layoutgen_input input = {(const uint8_t *)bytes + ${fixedSize}, size - ${fixedSize}, false};`,
    fields.map(take),
    "if (input.overrun) return LAYOUTGEN_OUT_OF_BOUNDS;",
    fields.map(checkElements),
    "return LAYOUTGEN_OK;",
  ];
  return emitCodec(record, { encodedSize, encode, decode }, names);
}
