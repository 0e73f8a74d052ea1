// Ring layouts, which are data for the runtime.
import type { FixedField, LayoutModel, RecordModel } from "../../model/model.js";
import { integerSpec } from "../../model/ring/ring-header.js";
import type { ModuleScope } from "./module-scope.js";
import { emitRingHeader } from "./record.js";
import { block, docComment, lines, literal, members, object, quote } from "./syntax.js";

function isPlainInteger({ type, bits }: FixedField): boolean {
  if (type.kind !== "int" || bits.length > 0 || type.atomic) return false;
  return !type.asNumber && type.decimals === undefined && type.nullValue === undefined;
}

function emitIntegerHeader(scope: ModuleScope, { name, fields }: RecordModel): void {
  const isWide = ({ type }: FixedField): boolean => type.size > 6;
  const properties = fields.map((field) => [
    docComment(field.doc),
    `${field.name}: ${isWide(field) ? "bigint" : "number"};`,
  ]);
  const wide = fields.filter(isWide).map((field) => field.name);
  const accessors = wide.map((key) => [`get ${key}(): bigint;`, `set ${key}(value: bigint | number);`]);
  const described = fields.map(({ name, offset, type, expect }) => ({
    name,
    at: offset,
    ...integerSpec(type),
    expect,
  }));
  scope.add(
    block(`export interface ${name}`, properties),
    `export type ${name}View = $.RecordView & ${scope.global("Readonly")}<${name}>;`,
    wide.length === 0
      ? `export type ${name}Editor = $.RecordView & ${name};`
      : block(`export interface ${name}Editor extends $.RecordView, ${name}`, accessors),
    `export const ${name}: $.Header = /* @__PURE__ */ ${scope.topics()}.integerHeader(${quote(name)}, ${literal(described)});`,
  );
}

export function emitLayout(scope: ModuleScope, layout: LayoutModel): void {
  for (const { record } of layout.header) {
    if (record.fields.every(isPlainInteger)) emitIntegerHeader(scope, record);
    else emitRingHeader(scope, record);
  }
  scope.add(lines(docComment(layout.doc), `export const ${layout.name} = ${literal(layout.ring)} as const;`));
}

/** The runtime has layoutgen's own layouts, and their headers, under the same names. */
export function nameInLayout(
  scope: ModuleScope,
  definition: LayoutModel | RecordModel,
  use: "type" | "value",
  suffix = "",
): string {
  return scope.isListed(definition) ? scope[use](definition, suffix) : `$topics.${definition.name}${suffix}`;
}

/** A topic in layoutgen's own format adds its consumers and producers to that format. */
export function spellLayout(scope: ModuleScope, layout: LayoutModel): string {
  const name = nameInLayout(scope, layout, "value");
  const { consumers, producers } = layout.ring.ownFormat ?? {};
  if (!consumers && !producers) return name;
  return object([`...${name}`, `ownFormat: ${object([`...${name}.ownFormat`, ...members({ consumers, producers })])}`]);
}
