// A misspelt key leaves its field out. Where something would silently take its place, the input's keys are checked.
import { leafOf, mayOmit } from "../../model/members.js";
import type { Derived, Field, RecordModel } from "../../model/model.js";
import { hasDefaults } from "../shared/struct-shape.js";
import { optionalIn } from "./member.js";
import type { ModuleScope } from "./module-scope.js";
import { block, type Code, declareFunction, indent, quote } from "./syntax.js";

/** The name of a function that refuses an input with a key that the record lacks. */
function keyCheck(scope: ModuleScope, record: RecordModel): string {
  return scope.helper(`${record.name}$checkKeys`, (name) => {
    const fields = [...record.fields, ...record.tail].flatMap((field) => [field, ...field.bits]);
    const known = [...fields, ...record.constants, { name: "$type" }].map((each) => `case ${quote(each.name)}:`);
    const other = `$.checkOtherKey(${quote(record.name)}, value, key);`;
    const choice = block("switch (key)", known, indent("break;"), "default:", indent(other));
    return declareFunction(name, { value: "object" }, "void", block("for (const key in value)", choice));
  });
}

/** `source` is the input, which ends in `?` if it may be missing, and `prefix` the dotted path that leads to it. */
export function checkKeys(
  scope: ModuleScope,
  record: RecordModel,
  derived: readonly Derived[],
  { value: source, prefix }: { readonly value: string; readonly prefix: string },
): Code {
  const workedOut = new Set(derived.map(({ reference }) => reference.name));
  const isWorkedOut = ({ name }: { name: string }): boolean => workedOut.has(prefix + name);
  const lacks = ({ name }: { name: string }): string => `${optionalIn(source, name)} === undefined`;

  function isReplaced(field: Field): string | false {
    if (field.expect !== undefined || isWorkedOut(field)) return false;
    const ranges = field.bits.filter((range) => !isWorkedOut(range));
    if (ranges.length > 0) return `(${lacks(field)} && (${ranges.map(lacks).join(" || ")}))`;
    const leaf = leafOf(field.type);
    const holdsDefaults = leaf.kind === "record" && hasDefaults(leaf.record) && mayOmit(field, derived, prefix);
    const hasStandIn =
      ["default", "condition", "overlaps", "fill"].some((key) => key in field) ||
      ("optional" in field && "nullValue" in leaf);
    return (hasStandIn || holdsDefaults) && lacks(field);
  }

  const tests = [...record.fields, ...record.tail].map(isReplaced).filter(Boolean);
  return (
    tests.length > 0 && `if (${tests.join(" || ")}) ${keyCheck(scope, record)}(${source.replace(/\?$/, " ?? {}")});`
  );
}
