// The traits that variable records and unions implement themselves. The support file does so for flat records.
import { paragraphs, type Code } from "../shared/code.js";
import { block, inlineFunction } from "./syntax.js";

export const emitDecode = (type: string, body: Code): Code =>
  block(
    `impl<'a> records::Decode<'a> for ${type}<'a>`,
    inlineFunction("fn decode(bytes: &'a [u8]) -> records::Result<Self>", body),
  );

export const emitEncode = (type: string, encodedSize: Code, encodeInto: Code): Code =>
  block(
    `impl records::Encode for ${type}<'_>`,
    paragraphs([
      inlineFunction("fn encoded_size(&self) -> usize", encodedSize),
      inlineFunction("fn encode_into(&self, bytes: &mut [u8]) -> records::Result<usize>", encodeInto),
    ]),
  );
