import type { RingLayout } from "../../../runtime/rings/layout.js";
import type { FixedField, PayloadModel, RecordModel, TopicModel, UnionModel } from "../../model/model.js";
import type { ModuleScope } from "./module-scope.js";
import type { Place } from "./place.js";
import { loadTag } from "./tags.js";
import { type Role, valueType } from "./value-types.js";

/** What the pieces of one topic's code have in common. */
export interface TopicParts {
  readonly scope: ModuleScope;
  readonly name: string;
  readonly payload: PayloadModel;
  readonly recordHeader: RecordModel | undefined;
}

/** Those of a topic on a ring. */
export interface RingParts extends TopicParts {
  readonly layout: RingLayout;
}

export function partsOf(scope: ModuleScope, { name, payload, transport }: TopicModel): TopicParts {
  return {
    scope,
    name,
    payload,
    recordHeader: transport.kind === "shm_ring" ? transport.layout.recordHeader : undefined,
  };
}

export const REFUSE_PROMISE = "if (result !== undefined) $topics.refusePromise(result);";

export function payloadType({ scope, payload }: TopicParts, role: Role): string {
  if (payload.kind !== "bytes") return scope.type(payload, role);
  return role === "Input"
    ? `${scope.global("Uint8Array")} | $.BytesView`
    : valueType(scope, { ...payload, size: 0 }, role);
}

export function headerType({ scope, recordHeader }: TopicParts, role: Role): string {
  return recordHeader ? scope.type(recordHeader, role) : "undefined";
}

/** The field that holds a union's tag, in the payload or in the record header. */
export function tagField({ recordHeader }: TopicParts, { tag }: UnionModel): FixedField {
  if (tag.in === "payload") return tag.field;
  return recordHeader!.fields.find(({ name }) => tag.in === "header" && name === tag.name)!;
}

/** Reads the tag of the payload at `start`, whose record header, if it has one, is at `header`. */
export function readTag(parts: TopicParts, union: UnionModel, start: Place, header: Place): string {
  return loadTag(parts.scope, tagField(parts, union), union.tag.in === "payload" ? start : header);
}
