import { isFlat } from "../../model/members.js";
import type { Schema } from "../../model/model.js";
import { flatten } from "../../model/scope.js";
import type { OutputFile } from "../../output-file.js";
import { fileText } from "../shared/code.js";
import { ownTopicsOf } from "../shared/own-topic.js";
import { rustSupportFile } from "../shared/support-file.js";
import { bannerOf, docLines } from "../shared/user-text.js";
import { emitEnum } from "./enum.js";
import { emitFlatRecord } from "./flat-record.js";
import { emitLayout } from "./layout.js";
import { typeNamesOf } from "./names.js";
import { docComment } from "./syntax.js";
import { emitTopic } from "./topic.js";
import { emitUnion } from "./union.js";
import { emitVariableRecord } from "./variable-record.js";

const ALLOWANCES = [
  "// Names are kept as the schema spells them, and a program seldom uses all of them.",
  "#![allow(non_camel_case_types, non_snake_case, non_upper_case_globals)]",
  "#![allow(dead_code, unreachable_patterns, unused_imports, unused_macros, clippy::all)]",
];

/**
 * One module with the schema and its imports, and the support files that it declares. A module cannot know where its
 * siblings are in the user's crate, so it relies on none.
 */
export function emitRust(source: Schema): OutputFile[] {
  const schema = flatten(source);
  const names = typeNamesOf(schema);
  const topics = ownTopicsOf(schema);
  const parts = topics.length > 0 ? (["records", "ring"] as const) : (["records"] as const);
  const text = fileText([
    [`// ${bannerOf(schema)}`, docComment(docLines(schema), "//!")],
    ALLOWANCES,
    parts.map((part) => [`#[path = "layoutgen-${part}.rs"]`, `pub mod ${part};`]),
    [
      "// So that a glob import of this module brings the traits' methods.",
      "pub use self::records::{Decode as _, Encode as _, Flat as _};",
      topics.length > 0 && "pub use self::ring::Topic as _;",
    ],
    ...schema.enums.map((model) => emitEnum(model, names)),
    ...schema.records.map((record) => (isFlat(record) ? emitFlatRecord : emitVariableRecord)(record, names)),
    ...schema.unions.map((model) => emitUnion(model, names)),
    ...topics.map((topic) => emitTopic(topic, names)),
    ...schema.layouts.map((layout) => emitLayout(layout, names)),
  ]);
  return [{ name: `${schema.moduleName}.rs`, text }, ...parts.map(rustSupportFile)];
}
