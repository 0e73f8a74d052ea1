// Types the support file's table for one region. The protocol is all there.
import { type Code, paragraphs } from "../shared/code.js";
import type { OwnTable } from "../shared/own-table.js";
import { docLines } from "../shared/user-text.js";
import type { Names } from "./names.js";
import { block, docComment, inlineFunction, longLiteral, optionalText, typedef } from "./syntax.js";

export function emitTable({ region, name, path, count, schema }: OwnTable, names: Names): Code {
  const [description, type] = [names.of(region), names.of(region, "table")];
  const [record, size] = [names.of(region.record), names.of(region.record, "SIZE")];
  const [end, options] = [`${type} *end`, "const layoutgen_table_options *options"];
  const call = (part: string, parameters: string[], body: Code): Code =>
    inlineFunction("layoutgen_status", names.of(region, part), parameters, body);
  const open = (side: "writer" | "reader"): Code =>
    call(
      `open_${side}`,
      [end, options],
      `return layoutgen_open_table(&end->table, &${description}, ${side === "writer"}, options);`,
    );
  const members = [
    `/* label */ "${region.name}",`,
    `/* name */ ${optionalText(name)},`,
    `/* path */ ${optionalText(path)},`,
    `/* record_size */ ${size},`,
    `/* count */ ${count ?? 0},`,
    "/* schema */",
    longLiteral(schema),
  ];
  return paragraphs([
    [docComment(docLines(region)), `${block(`static const layoutgen_region ${description} =`, members)};`],
    typedef("struct", type, "layoutgen_table table;"),
    call("remove", [options], `return layoutgen_remove_table(&${description}, options);`),
    open("writer"),
    open("reader"),
    call(
      "store",
      [end, "uint64_t index", `const ${record} *record`],
      [
        `layoutgen_status status = layoutgen_begin_update(&end->table, index, ${size});`,
        "if (status != LAYOUTGEN_OK) return status;",
        "uint8_t *slot = layoutgen_slot_at(&end->table, index);",
        `${names.of(region.record, "encode")}(record, layoutgen_record_in(slot), ${size});`,
        "layoutgen_end_update(&end->table, slot);",
        "return LAYOUTGEN_OK;",
      ],
    ),
    [
      docComment(["Makes a whole copy. A record that was never stored is all zero, and gives `LAYOUTGEN_EMPTY`."]),
      call(
        "snapshot",
        [end, "uint64_t index", `${record} *record`],
        `return layoutgen_snapshot(&end->table, index, record, ${size});`,
      ),
    ],
    [
      docComment([
        "Copies the latest value of a record that has changed, or gives `LAYOUTGEN_EMPTY` once the time is up.",
      ]),
      call(
        "next_change",
        [end, "uint64_t *index", `${record} *record`, "int64_t timeout_ms"],
        `return layoutgen_next_change(&end->table, index, record, ${size}, timeout_ms);`,
      ),
    ],
  ]);
}
