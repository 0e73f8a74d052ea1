import type { UnionModel } from "../../model/model.js";
import { paragraphs, type Code } from "../shared/code.js";
import { scalarOf, tagTypeOf } from "../shared/scalars.js";
import { docLines } from "../shared/user-text.js";
import { boundsCheck, emitCodec } from "./codec.js";
import type { Names } from "./names.js";
import { block, docComment, plus } from "./syntax.js";
import { formatOf, loadInteger, typedLiteral, valueType } from "./types.js";

export function emitUnion(model: UnionModel, names: Names): Code {
  const type = names.of(model);
  const tagType = tagTypeOf(model);
  const tagField = model.tag.in === "payload" && model.tag.field;
  const constants = model.cases.map(({ record }) => names.another(model, record.name));
  const scope = names.members();
  const members = scope.claimAll(model.cases, ({ record }) => record.name);
  const unknown = scope.claim("unknown");
  const cases = model.cases.map((item, index) => ({ ...item, constant: constants[index], member: members.get(item) }));

  const callEach = (part: string, statement: (call: string) => string, more = ""): string[] =>
    cases.map(({ constant, record, member }) => {
      return `case ${constant}: ${statement(`${names.of(record, part)}(&record->as.${member}${more})`)}`;
    });
  const returning = (call: string): string => `return ${call};`;
  const bytes = `record->as.${unknown}`;
  const tagEnd = tagField ? tagField.offset + tagField.type.size : 0;
  // A `char` may be signed.
  const tagWord = `(${scalarOf(tagType)?.kind === "char" ? "uint8_t" : "layoutgen_word"})record->tag`;
  const tagAt = (pointer: string): string => plus(`(${pointer} *)bytes`, tagField ? tagField.offset : 0);

  const encodedSize = block("switch (record->tag)", [
    callEach("encoded_size", returning),
    `default: return ${bytes}.length;`,
  ]);
  const encode = [
    "layoutgen_status status;",
    block("switch (record->tag)", [
      callEach("encode", (call) => `status = ${call}; break;`, ", bytes, size"),
      `default: status = layoutgen_encode_unknown(${bytes}, ${tagEnd}, bytes, size);`,
    ]),
    tagField
      ? [
          "if (status != LAYOUTGEN_OK) return status;",
          `return layoutgen_store_checked(${tagAt("uint8_t")}, ${formatOf(tagType)}, ${tagWord});`,
        ]
      : "return status;",
  ];
  const decode = [
    tagField && boundsCheck(`${tagEnd}`),
    `record->tag = ${tagField ? loadInteger(tagType, tagAt("const uint8_t"), names) : "tag"};`,
    block("switch (record->tag)", [
      callEach("decode", returning, ", bytes, size"),
      `default: ${bytes} = layoutgen_slice_of(bytes, size); return LAYOUTGEN_OK;`,
    ]),
  ];

  const alternatives = [
    cases.map(({ record, member }) => `${names.of(record)} ${member};`),
    docComment(["The whole payload, for a tag that the schema does not list."]),
    `layoutgen_slice ${unknown};`,
  ];
  const tagParameter = !tagField && `${valueType(tagType, names)} tag`;
  return paragraphs([
    [
      docComment(docLines(model)),
      block(
        `typedef struct ${type}`,
        [`${valueType(tagType, names)} tag;`, block("union", alternatives, "} as;")],
        `} ${type};`,
      ),
    ],
    cases.map(({ constant, value }) => `#define ${constant} ${typedLiteral(tagType, value, names)}`),
    emitCodec(model, { encodedSize, encode, decode, tagParameter }, names),
  ]);
}
