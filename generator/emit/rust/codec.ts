// The trait that variable records and unions implement themselves. The support file does so for flat records.
import type { RecordModel, UnionModel } from "../../model/model.js";
import { type Code, paragraphs } from "../shared/code.js";
import { endsByTag } from "../shared/union-shape.js";
import type { TypeNames } from "./names.js";
import { block, inlineFunction } from "./syntax.js";
import { compoundType } from "./types.js";

export interface CompoundBodies {
  readonly read: Code;
  readonly write: Code;
  /** `read` uses a block length or a tag that another record holds. Without a value for it `alone`, it is no `Decode`. */
  readonly given?: { readonly alone?: number } | false;
}

export function emitCompound(
  model: RecordModel | UnionModel,
  { read, write, given }: CompoundBodies,
  names: TypeNames,
): Code {
  const type = compoundType(model, names);
  const body = paragraphs([
    [
      `const LABEL: &'static str = "${model.name}";`,
      given && given.alone !== undefined && `const ALONE: i128 = ${given.alone};`,
    ],
    inlineFunction(
      `fn read(input: &mut records::Input<'a>, ${given ? "given" : "_"}: i128) -> records::Result<Self>`,
      read,
    ),
    inlineFunction("fn write(&self, sink: &mut records::Sink<'_>) -> records::Result<()>", [write, "Ok(())"]),
    endsByTag(model) &&
      inlineFunction(
        "fn check_end(&self) -> records::Result<()>",
        "records::check_listed(self, records::Code::LayoutMismatch)",
      ),
  ]);
  const isDecoded = !given || given.alone !== undefined;
  return paragraphs([
    block(`impl<'a> records::Compound<'a> for ${type}`, body),
    model.needs.length === 0 && `records::codec_impls! { ${type}${isDecoded ? ", decode 'a" : ""} }`,
  ]);
}
