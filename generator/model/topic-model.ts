// Ring layouts and topics once they are resolved and checked.
import type { RingLayout } from "../../runtime/rings/layout.js";
import type { Named, RecordModel, UnionModel } from "./type-model.js";

export interface LayoutModel extends Named {
  readonly kind: "layout";
  /** Ready for the runtime as it is. */
  readonly ring: RingLayout;
  /** The header's fields, as one record for each base, named `ForeignRing$Header`, `ForeignRing$Header2` and so on. */
  readonly header: readonly { readonly base?: string; readonly record: RecordModel }[];
  readonly recordHeader?: RecordModel;
  /** It only rules `zero_copy` out: without that, readers copy and check again anyway. */
  readonly recheck?: "post_copy";
  /** What is only a guess. There is none unless the schema was loaded as `assuming`. */
  readonly assumed?: readonly string[];
}

export type PayloadModel = RecordModel | UnionModel | { readonly kind: "bytes" };

/** `sysv` is a signed 32-bit key. */
export type LocationModel = { readonly name: string } | { readonly path: string } | { readonly sysv: number };

export interface RingTransport {
  readonly kind: "shm_ring";
  readonly location?: LocationModel;
  /** Without `layout` in the schema: one of layoutgen's own, which no `Schema` lists. */
  readonly layout: LayoutModel;
  readonly onOverflow: "block" | "fail" | "drop";
  readonly bufferSize?: number;
  readonly slotCount?: number;
  readonly zeroCopy: boolean;
  /** For layoutgen's own format, as is `producers`. The layout's `ownFormat` has both too. */
  readonly consumers?: readonly string[];
  readonly producers?: "many";
  /** For layoutgen's own format: the payload's canonical schema. */
  readonly schema?: string;
}

/** A `schema` is the payload's canonical one, which the two ends compare. */
export type TransportModel =
  | RingTransport
  | { readonly kind: "unix"; readonly path?: string; readonly schema?: string }
  | {
      readonly kind: "nats";
      readonly servers?: readonly string[];
      readonly subject: string;
      readonly stream?: string;
      readonly schema?: string;
    }
  | { readonly kind: "aeron"; readonly channel: string; readonly stream: number; readonly schema?: never }
  | { readonly kind: "adapter"; readonly subject: string };

export interface TopicModel extends Named {
  readonly kind: "topic";
  readonly payload: PayloadModel;
  readonly transport: TransportModel;
}
