import type { Reference, UnionCase, UnionModel } from "../../model/model.js";
import { outerReference } from "../../model/references.js";
import { type Code, integer, lines, paragraphs, plus } from "../shared/code.js";
import { offsetOf } from "../shared/reference-facts.js";
import { tagTypeOf } from "../shared/scalars.js";
import { needsMending } from "../shared/tail-shape.js";
import { statesLength } from "../shared/union-shape.js";
import { docLines } from "../shared/user-text.js";
import { emitCompound } from "./codec.js";
import { localsOfFunction, memberScope, type TypeNames } from "./names.js";
import { linkTo, loadReference, receive, spellAmount, supply } from "./references.js";
import { block, docComment, inlineFunction } from "./syntax.js";
import { compoundType, valueLiteral, valueType } from "./types.js";
import { Writing } from "./write.js";

interface Union {
  readonly model: UnionModel;
  readonly cases: readonly (UnionCase & { readonly variant: string })[];
  /** The variant that holds an unlisted case. */
  readonly unknown: string;
}

/** The support file holds any tag as an `i128`. */
const widened = (tag: bigint): string => integer(BigInt.asIntN(128, tag));

function readBody({ model, cases, unknown }: Union, names: TypeNames): Code {
  const { tag, byteLength } = model;
  const locals = localsOfFunction();
  const label = `"${model.name}"`;
  const load = (name: string, reference: Reference): string =>
    `let ${name} = ${loadReference(reference, "bytes", offsetOf(reference), names)};`;
  return [
    receive("input", model, locals.of),
    model.derived.length > 0 && `let bytes = input.peek(${label}, ${model.minSize})?;`,
    tag.in === "payload" && load("given", tag.reference),
    byteLength && [
      load(locals.of(byteLength.reference), byteLength.reference),
      `let input = &mut input.enter(${label}, ${spellAmount(byteLength, locals.of)})?;`,
      `input.peek(${label}, ${model.minSize})?;`,
    ],
    block("Ok(match records::case_of::<Self>(given)", [
      cases.map(({ value, variant, record }) => {
        const read = `Self::${variant}(records::read(input, ${record.block ? record.size : 0})?)`;
        const told = lines(supply("input", record.needs.map(outerReference), locals.of));
        return told ? block(`Some(${widened(value)}) =>`, told, read) : `Some(${widened(value)}) => ${read},`;
      }),
      `_ => Self::${unknown} { tag: records::narrow(given), bytes: input.take_rest() },`,
    ]) + ")",
  ];
}

function writeBody({ model, cases, unknown }: Union, names: TypeNames): Code {
  const { tag, byteLength } = model;
  const writing = new Writing(names);
  const { locals } = writing;
  const stating = cases.filter((item) => statesLength(model, item));
  const isStated = stating.length > 0 && locals.fresh("is_stated");
  const recall = (reference: Reference, isSet: string | false): Code => [
    `let mut ${locals.of(reference)} = ${linkTo(reference, model.name, "0", plus("start", offsetOf(reference)), names)};`,
    `records::Link::recall(&mut ${locals.of(reference)}, sink, ${isSet})?;`,
  ];
  return [
    model.derived.length > 0 && "let start = sink.position();",
    isStated && `let mut ${isStated} = false;`,
    receive("sink", model, locals.of),
    block("match self", [
      cases.map((item) => {
        const told = lines(supply("sink", item.record.needs.map(outerReference), locals.of));
        const stated = stating.includes(item) && `${isStated} = true;`;
        if (!told && !stated) return `Self::${item.variant}(record) => records::write(record, sink)?,`;
        return block(`Self::${item.variant}(record) =>`, told, "records::write(record, sink)?;", stated);
      }),
      `Self::${unknown} { bytes, .. } => records::write_unknown(self, bytes, sink)?,`,
    ]),
    tag.in === "payload" && [recall(tag.reference, false), writing.derive(tag.reference, "derive_tag", "self")],
    byteLength && [recall(byteLength.reference, isStated), writing.deriveSize(byteLength, "start")],
    model.derived.length > 0 &&
      cases.map(
        ({ variant, record }) =>
          needsMending(record) && block(`if let Self::${variant}(_) = self`, writing.mend(record)),
      ),
  ];
}

function emitTags({ model, cases }: Union, tagMethod: string, names: TypeNames): Code {
  const arms = cases.map(({ tags, value }) => {
    const patterns = tags.map(({ low, high }) => (low === high ? widened(low) : `${widened(low)}..=${widened(high)}`));
    return `${patterns.join(" | ")} => Some(${widened(value)}),`;
  });
  return block(
    `impl records::Union for ${compoundType(model, names, "'_")}`,
    paragraphs([
      inlineFunction("fn case_of(tag: i128) -> Option<i128>", block("match tag", [arms, "_ => None,"])),
      inlineFunction("fn tag_of(&self) -> i128", `records::widen(Self::${tagMethod}(self))`),
    ]),
  );
}

export function emitUnion(model: UnionModel, names: TypeNames): Code {
  const type = compoundType(model, names);
  const tagType = tagTypeOf(model);
  const tag = valueType(tagType, names);
  const scope = memberScope();
  const variants = scope.claimAll(model.cases, ({ record }) => record.name);
  const [unknown, tagMethod, decode] = ["Unknown", "tag", "decode"].map((name) => scope.claim(name)) as [
    string,
    string,
    string,
  ];
  const cases = model.cases.map((item) => ({ ...item, variant: variants.get(item)! }));
  const union = { model, cases, unknown };
  const isTagged = model.tag.in === "payload";
  const methods = [
    inlineFunction(
      `pub fn ${tagMethod}(&self) -> ${tag}`,
      block("match self", [
        cases.map(({ value, variant }) => `Self::${variant}(_) => ${valueLiteral(tagType, value, names)},`),
        `Self::${unknown} { tag, .. } => *tag,`,
      ]),
    ),
    !isTagged &&
      model.needs.length === 0 && [
        `/// The tag comes from ${model.tag.in === "header" ? "the record header" : "a field of another record"}.`,
        inlineFunction(
          `pub fn ${decode}(bytes: &'a [u8], tag: ${tag}) -> records::Result<Self>`,
          "records::read(&mut records::Input::new(bytes), records::widen(tag))",
        ),
      ],
  ];
  return paragraphs([
    [
      docComment(docLines(model)),
      "#[derive(Clone, Copy, Debug, PartialEq)]",
      block(`pub enum ${type}`, [
        cases.map(({ variant, record }) => `${variant}(${compoundType(record, names)}),`),
        "/// The whole payload, for a tag that the schema does not list.",
        block(unknown, [`tag: ${tag},`, "bytes: &'a [u8],"]) + ",",
      ]),
    ],
    block(isTagged ? `impl ${compoundType(model, names, "'_")}` : `impl<'a> ${type}`, paragraphs(methods)),
    block(
      `impl Default for ${compoundType(model, names, "'_")}`,
      block("fn default() -> Self", `Self::${cases[0]!.variant}(Default::default())`),
    ),
    emitTags(union, tagMethod, names),
    emitCompound(
      model,
      { read: readBody(union, names), write: writeBody(union, names), given: !isTagged && {} },
      names,
    ),
  ]);
}
