import { atomicAlignOf, hasAtomicsBut } from "../../model/atomics.js";
import type { RecordModel, RegionModel } from "../../model/model.js";
import { countersOf } from "../../model/region/read-lock.js";
import { construct } from "./lent-class.js";
import type { ModuleScope } from "./module-scope.js";
import { storeChanges } from "./store-changes.js";
import { block, docComment, indent, lines, members, object, quote } from "./syntax.js";
import { REFUSE_PROMISE } from "./topic-parts.js";

/** The runtime's `Lending`. Each call has a lease of its own, which V8 does without where it inlines the callback. */
function lendingCalls(scope: ModuleScope, record: RecordModel): string {
  const lent = (access: string): string =>
    construct(scope, scope.value(record, access), "lease", "at", `at + ${record.size}`);
  // Twice, because a `finally` takes a dozen instructions.
  const giveBack = ["lease.revoke();", "copy.isLent = false;"];
  const read = block(
    "read(handler, index)",
    "const { steps } = this;",
    "$topics.loadCopy(steps, index);",
    "const { copy } = steps;",
    "const { at } = copy;",
    "const lease = new $.Lease(copy.data);",
    "copy.isLent = true;",
    "try {",
    indent([
      `const result = handler(${lent("View")});`,
      'if (typeof result === "object") $topics.refusePromise(result);',
      giveBack,
      "return result;",
    ]),
    block("} catch (error)", giveBack, "return steps.failRead(error, handler);"),
  );
  const update = block(
    "update(fill, index)",
    "const { steps } = this;",
    "const at = $topics.beginUpdate(steps, index);",
    "const lease = new $.Lease(steps.updater!.data);",
    "try {",
    indent([`const result = fill(${lent("Editor")});`, REFUSE_PROMISE]),
    block("} catch (error)", "lease.revoke();", "return steps.failUpdate(error, fill);"),
    "lease.revoke();",
    "steps.commit = true;",
  );
  return object([read, update]);
}

/** The members of the runtime's `RegionSpec` for atomic fields and a wake. */
function signalling({ record, lock, wake }: RegionModel): string[] {
  const counters = countersOf(lock).map(({ at }) => at);
  const isOrdered = hasAtomicsBut(record.fields, counters) || undefined;
  return members({ isOrdered, align: Math.max(atomicAlignOf(record), wake ? 4 : 0) || undefined, wake });
}

export function emitRegion(scope: ModuleScope, region: RegionModel): void {
  const { name, doc, record, location, at, count, lock } = region;
  const types = { plain: "", view: "View", editor: "Editor" };
  const body = Object.entries(types).map(([member, suffix]) => `${member}: ${scope.type(record, suffix)};`);
  const typesDoc = `The types that ${name} deals in, as in \`RegionReader<${name}>\`.`;
  scope.add(lines(docComment(typesDoc), block(`export interface ${name}`, body)));

  const spec = object([
    `name: ${quote(name)}`,
    `record: ${scope.codec(record)}`,
    ...members({ location, at: at || undefined, count, lock }),
    ...(lock.kind === "table" ? [] : [`storeChanges: ${storeChanges(scope, region)}`, ...signalling(region)]),
  ]);
  const runtime = scope.topics();
  const open = `${runtime}.region<${name}>(${spec}, ${lendingCalls(scope, record)})`;
  scope.add(lines(docComment(doc), `export const ${name}: ${runtime}.Region<${name}> = /* @__PURE__ */ ${open};`));
}
