import { createHash } from "node:crypto";
import { isFlat } from "../../model/members.js";
import type { RecordModel, Schema } from "../../model/model.js";
import { withImports } from "../../model/scope.js";
import type { OutputFile } from "../../output-file.js";
import { type Code, fileText, paragraphs } from "../shared/code.js";
import { ownTablesOf } from "../shared/own-table.js";
import { ownTopicsOf } from "../shared/own-topic.js";
import { cSupportFile, supportOf, type SupportPart } from "../shared/support-file.js";
import { bannerOf, docLines } from "../shared/user-text.js";
import { emitAccessors } from "./accessors.js";
import { emitConstants } from "./constants.js";
import { emitEnum } from "./enum.js";
import { emitFlatFunctions } from "./flat-record.js";
import { emitLayout } from "./layout.js";
import { Names, prefixOf } from "./names.js";
import { structOf } from "./struct.js";
import { docComment, inComment } from "./syntax.js";
import { emitTable } from "./table.js";
import { emitTopic } from "./topic.js";
import { emitUnion } from "./union.js";
import { emitVariableFunctions } from "./variable-record.js";

/** An `#include` has no escapes. */
const headerName = ({ moduleName }: Schema): string => `${moduleName.replace(/["\\?\p{C}]/gu, "_")}.h`;

/** The hash tells apart names that the prefix does not, such as `a-b` and `a_b`. */
function guardOf(schema: Schema): string {
  const hash = createHash("sha256").update(schema.moduleName).digest("hex").slice(0, 8);
  return `LAYOUTGEN_${prefixOf(schema)}_${hash}_H`.toUpperCase();
}

function emitRecord(record: RecordModel, names: Names): Code {
  const struct = structOf(record, names);
  return paragraphs([
    struct.code,
    emitConstants(struct, names),
    isFlat(record) ? emitFlatFunctions(record, names) : emitVariableFunctions(struct, names),
    emitAccessors(struct, names),
  ]);
}

function includeSupport(part: SupportPart): Code {
  const { file, stamp, mismatch } = cSupportFile(part);
  return [
    `#include "${file.name}"`,
    `#if LAYOUTGEN_${part.toUpperCase()}_STAMP != ${stamp}`,
    `#error "${mismatch}"`,
    "#endif",
  ];
}

function emitHeader(schema: Schema, names: Names): OutputFile {
  const text = fileText([
    [`/* ${inComment(bannerOf(schema))} */`, docComment(docLines(schema))],
    [`#ifndef ${guardOf(schema)}`, `#define ${guardOf(schema)}`],
    ...supportOf([schema]).map(includeSupport),
    schema.imports.map((imported) => `#include "${headerName(imported)}"`),
    ...schema.enums.map((model) => emitEnum(model, names)),
    ...schema.compounds.map((model) => (model.kind === "record" ? emitRecord(model, names) : emitUnion(model, names))),
    ...ownTopicsOf(schema).map((topic) => emitTopic(topic, names)),
    ...ownTablesOf(schema).map((table) => emitTable(table, names)),
    ...schema.layouts.map((layout) => emitLayout(layout, names)),
    "#endif",
  ]);
  return { name: headerName(schema), text };
}

/** A header for the schema and for each of its imports, and the support files that they include. */
export function emitC(schema: Schema): OutputFile[] {
  const files = withImports(schema);
  const namesOf = new Map<Schema, Names>();
  const headers = files.map((file) => {
    const imports = withImports(file).flatMap((imported) => namesOf.get(imported) ?? []);
    namesOf.set(file, new Names(file, imports));
    return emitHeader(file, namesOf.get(file)!);
  });
  return [...headers, ...supportOf(files).map((part) => cSupportFile(part).file)];
}
