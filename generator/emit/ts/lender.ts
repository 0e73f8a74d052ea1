// A topic's loops over a run, which lend each record a view of its own.
import { isFlat } from "../../model/members.js";
import type { RecordModel, UnionModel } from "../../model/model.js";
import { construct, lentClass } from "./lent-class.js";
import { Place } from "./place.js";
import { block, type Code, declareFunction, indent, lines, plus, withConstants } from "./syntax.js";
import { switchOnTag, tagType } from "./tags.js";
import { payloadType, readTag, REFUSE_PROMISE, tagField, type TopicParts } from "./topic-parts.js";

const RECORD = { start: "origin + bounds[2 * index]!", end: "origin + bounds[2 * index + 1]!" };

const recordView = ({ scope }: TopicParts, record: RecordModel, lease: string, isStated = false): string =>
  construct(
    scope,
    scope.value(record, "View"),
    lease,
    "start",
    isFlat(record) && !isStated ? plus("start", record.size) : "end",
  );

/** The name of a function of `lease`, `start` and `end`. */
function chooseCase(parts: TopicParts, union: UnionModel): string {
  const { scope, name, recordHeader } = parts;
  const header = new Place("data", "start", -(recordHeader?.size ?? 0));
  return scope.helper(`${name}$view`, (helper) =>
    declareFunction(
      helper,
      { lease: "$.Lease", start: "number", end: "number" },
      payloadType(parts, "View"),
      "const { data } = lease;",
      `const tag = ${readTag(parts, union, new Place("data", "start"), header)};`,
      union.byteLength && `end = ${scope.codec(union)}.limit(data, start, end);`,
      switchOnTag(
        union,
        tagType(tagField(parts, union)),
        ({ record }) => `return ${recordView(parts, record, "lease", union.byteLength !== undefined)};`,
        "return new $.UnknownView(lease, start, end, tag);",
      ),
    ),
  );
}

/** A view of the payload from `start` to `end`. */
export function payloadView(parts: TopicParts, lease: string): string {
  const { payload } = parts;
  if (payload.kind === "bytes") return `new $.BytesView(${lease}, start, end)`;
  return payload.kind === "record"
    ? recordView(parts, payload, lease)
    : `${chooseCase(parts, payload)}(${lease}, start, end)`;
}

/** The name of a function of the run and the handler. */
export function lendRun(parts: TopicParts): string {
  const { scope, name, recordHeader } = parts;
  const header = recordHeader
    ? construct(scope, scope.value(recordHeader, "View"), "lease", plus("start", -recordHeader.size), "start")
    : "undefined";
  const step = withConstants(
    { index: "run.next++", ...RECORD },
    `const result = handler(${payloadView(parts, "lease")}, ${header});`,
    REFUSE_PROMISE,
  );
  return scope.helper(`${name}$lend`, (helper) =>
    declareFunction(
      helper,
      { run: "$topics.Run", handler: `$topics.Handler<${name}>` },
      "void",
      "const { origin, bounds } = run;",
      "const lease = new $.Lease(run.data);",
      "try {",
      indent(block("while (run.next < run.stop)", step)),
      block("} finally", "lease.revoke();"),
    ),
  );
}

/** V8 does without a view only if there is always one, so at the end it is one that has expired. */
function stepOf(parts: TopicParts): Code {
  const view = payloadType(parts, "View");
  const value =
    parts.payload.kind === "union"
      ? `done ? undefined : ${payloadView(parts, "lease")}`
      : payloadView(parts, "done ? $.NO_LEASE : lease");
  return [
    "const { run, lease } = this.batch;",
    "const { origin, bounds, next: index } = run;",
    "const done = index >= run.stop;",
    "if (!done) run.next = index + 1;",
    withConstants(RECORD, `return { done, value: ${value} } as $.Step<${view}>;`),
  ];
}

/** The name of the class of a batch's iterators. */
export function batchIterator(parts: TopicParts): string {
  const returnType = `$.Step<${payloadType(parts, "View")}>`;
  return parts.scope.helper(`${parts.name}$Iterator`, (name) => ({
    ...lentClass(name, undefined, [{ name: "batch", type: "$topics.LentRun" }]),
    methods: [{ name: "next", returnType, statements: lines(stepOf(parts)) }],
  }));
}
