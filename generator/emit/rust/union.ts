import type { FixedField, UnionModel } from "../../model/model.js";
import { paragraphs, type Code } from "../shared/code.js";
import { tagTypeOf } from "../shared/scalars.js";
import { docLines } from "../shared/user-text.js";
import { emitDecode, emitEncode } from "./codec.js";
import { memberScope, type TypeNames } from "./names.js";
import { block, docComment, inlineFunction } from "./syntax.js";
import { isWrapped, recordType, storedType, valueLiteral, valueType } from "./types.js";

export function emitUnion(model: UnionModel, names: TypeNames): Code {
  const type = names.get(model)!;
  const tagType = tagTypeOf(model);
  const tagField = model.tag.in === "payload" && model.tag.field;
  const scope = memberScope();
  const variants = scope.claimAll(model.cases, ({ record }) => record.name);
  const [unknown, tagOf, decode] = ["Unknown", "tag", "decode"].map((name) => scope.claim(name));
  const cases = model.cases.map((item) => ({
    record: item.record,
    variant: variants.get(item),
    tag: valueLiteral(tagType, item.value, names),
  }));

  const checkTagFits = ({ offset }: FixedField, length: string): string =>
    `records::check_size("${model.name}", ${offset + tagType.size}, ${length})?;`;
  const stored = storedType(tagType, names);
  const loadTag = (field: FixedField): Code => [
    checkTagFits(field, "bytes.len()"),
    `let tag = records::load::<${stored}>(bytes, ${field.offset})${isWrapped(tagType) ? ".get()" : ""};`,
  ];
  const storeTag = (field: FixedField): Code => [
    checkTagFits(field, "size"),
    `let tag = Self::${tagOf}(self);`,
    `records::store(bytes, ${field.offset}, &${isWrapped(tagType) ? `${stored.replace("<", "::<")}::try_new(tag)?` : "tag"});`,
  ];

  const decodeCases = block(
    "Ok(match tag",
    [
      cases.map(({ tag, variant }) => `${tag} => Self::${variant}(records::Decode::decode(bytes)?),`),
      `_ => Self::${unknown} { tag, bytes },`,
    ],
    "})",
  );
  const encodedSize = block("match self", [
    cases.map(({ variant }) => `Self::${variant}(record) => records::Encode::encoded_size(record),`),
    `Self::${unknown} { bytes, .. } => bytes.len(),`,
  ]);
  const encodeCases = [
    cases.map(({ variant }) => `Self::${variant}(record) => records::Encode::encode_into(record, bytes)?,`),
    `Self::${unknown} { tag: ${cases.map(({ tag }) => tag).join(" | ")}, .. } => return Err(records::listed_tag("${model.name}")),`,
    `Self::${unknown} { bytes: payload, .. } => records::Encode::encode_into(*payload, bytes)?,`,
  ];
  const methods = [
    inlineFunction(
      `pub fn ${tagOf}(&self) -> ${valueType(tagType, names)}`,
      block("match self", [
        cases.map(({ tag, variant }) => `Self::${variant}(_) => ${tag},`),
        `Self::${unknown} { tag, .. } => *tag,`,
      ]),
    ),
    !tagField && [
      "/// The tag comes from the record header.",
      inlineFunction(
        `pub fn ${decode}(bytes: &'a [u8], tag: ${valueType(tagType, names)}) -> records::Result<Self>`,
        decodeCases,
      ),
    ],
  ];

  return paragraphs([
    [
      docComment(docLines(model)),
      "#[derive(Clone, Copy, Debug, PartialEq)]",
      block(`pub enum ${type}<'a>`, [
        cases.map(({ variant, record }) => `${variant}(${recordType(record, names)}),`),
        "/// The whole payload, for a tag that the schema does not list.",
        `${unknown} { tag: ${valueType(tagType, names)}, bytes: &'a [u8] },`,
      ]),
    ],
    block(`impl<'a> ${type}<'a>`, paragraphs(methods)),
    tagField && emitDecode(type, [loadTag(tagField), decodeCases]),
    emitEncode(type, encodedSize, [
      block("let size = match self", encodeCases, "};"),
      tagField && storeTag(tagField),
      "Ok(size)",
    ]),
  ]);
}
