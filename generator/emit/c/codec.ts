// The three functions that every record and union has.
import type { RecordModel, UnionModel } from "../../model/model.js";
import { paragraphs, type Code } from "../shared/code.js";
import type { Names } from "./names.js";
import { inlineFunction } from "./syntax.js";

export interface CodecBodies {
  readonly encodedSize: Code;
  readonly encode: Code;
  readonly decode: Code;
  /** What `decode` takes after the bytes. */
  readonly tagParameter?: string | false;
}

export function emitCodec(model: RecordModel | UnionModel, bodies: CodecBodies, names: Names): Code {
  const record = `${names.of(model)} *record`;
  const decodeParameters = [
    record,
    "const void *bytes",
    "size_t size",
    ...(bodies.tagParameter ? [bodies.tagParameter] : []),
  ];
  return paragraphs([
    inlineFunction("size_t", names.of(model, "encoded_size"), [`const ${record}`], bodies.encodedSize),
    inlineFunction(
      "layoutgen_status",
      names.of(model, "encode"),
      [`const ${record}`, "void *bytes", "size_t size"],
      bodies.encode,
    ),
    inlineFunction("layoutgen_status", names.of(model, "decode"), decodeParameters, bodies.decode),
  ]);
}

export const boundsCheck = (needed: string): string => `if (size < ${needed}) return LAYOUTGEN_OUT_OF_BOUNDS;`;
