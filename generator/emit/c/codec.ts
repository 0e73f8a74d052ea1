// The functions through which programs decode and encode any record or union.
import type { RecordModel, UnionModel } from "../../model/model.js";
import { type Code, paragraphs } from "../shared/code.js";
import { endsByTag } from "../shared/union-shape.js";
import type { Names } from "./names.js";
import { docComment, inlineFunction } from "./syntax.js";

export interface CodecBodies {
  readonly encodedSize: Code;
  readonly encode: Code;
  readonly decode: Code;
  /** What `decode` takes after the bytes. */
  readonly tagParameter?: string | false | undefined;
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

/** `read` fills `record` in from the local `source`. */
export const emitScan = (model: RecordModel | UnionModel, read: Code, names: Names): Code => [
  docComment(["Decodes the record at the start of `rest` and moves past it, or gives `LAYOUTGEN_FINISHED`."]),
  inlineFunction(
    "layoutgen_status",
    names.of(model, "scan"),
    [`${names.of(model)} *record`, "layoutgen_slice *rest"],
    [
      "if (rest->length == 0) return LAYOUTGEN_FINISHED;",
      "layoutgen_source source = layoutgen_source_of(rest->data, rest->length);",
      read,
      "return layoutgen_end_scan(rest, &source);",
    ],
  ),
];

export interface CompoundBodies {
  readonly read: Code;
  readonly write: Code;
  /** A block length or a tag that another record holds. Without a value for it `alone`, `decode` takes it too. */
  readonly given?: { readonly parameter: string; readonly alone?: string } | false;
}

/** The reader and the writer by which a variable record or a union is part of others, and the codec on top of them. */
export function emitCompound(
  model: RecordModel | UnionModel,
  { read, write, given }: CompoundBodies,
  names: Names,
): Code {
  const [record, reader, writer] = [
    `${names.of(model)} *record`,
    names.of(model, "read_from"),
    names.of(model, "write_to"),
  ];
  const tagParameter = given && given.alone === undefined && given.parameter;
  const readAll = `${reader}(record, &source${given ? `, ${given.alone ?? "tag"}` : ""});`;
  const measure = ["layoutgen_sink sink = layoutgen_sink_of(NULL, 0);", `${writer}(record, &sink);`];
  const bodies = {
    encodedSize: [measure, "return sink.size;"],
    encode: [
      measure,
      "if (sink.status != LAYOUTGEN_OK) return sink.status;",
      "if (size < sink.size) return LAYOUTGEN_OUT_OF_BOUNDS;",
      "sink = layoutgen_sink_of(bytes, sink.size);",
      `${writer}(record, &sink);`,
      "return sink.status;",
    ],
    decode: ["layoutgen_source source = layoutgen_source_of(bytes, size);", readAll, "return source.status;"],
    tagParameter,
  };
  const checkEnd =
    endsByTag(model) &&
    `layoutgen_expect(&source, ${names.of(model, "is_listed")}(record), LAYOUTGEN_LAYOUT_MISMATCH);`;
  return paragraphs([
    inlineFunction("void", reader, [record, "layoutgen_source *source", ...(given ? [given.parameter] : [])], read),
    inlineFunction("void", writer, [`const ${record}`, "layoutgen_sink *sink"], write),
    model.needs.length === 0 && emitCodec(model, bodies, names),
    model.needs.length === 0 && !tagParameter && emitScan(model, [readAll, checkEnd], names),
  ]);
}
