import { BytesView } from "./bytes-view.js";
import type { Lease } from "./lease.js";
import { INSPECT, type Inspect, type InspectOptions, Lent } from "./lent.js";
import type { Bytes } from "./locate.js";

/** A union's tag. One that a record header holds may be any of these, since each layout declares its own. */
export type Tag = number | bigint | string;

/** A record whose tag the union does not list. */
export interface Unknown<T extends Tag> {
  readonly $at?: never;
  $type: "$unknown";
  $tag: T;
  /** The whole payload, and so the tag too unless a record header holds it. */
  $bytes: Uint8Array;
}

/** What writers take for a record whose tag the union does not list. */
export interface UnknownInput<T extends Tag> {
  readonly $type: "$unknown";
  readonly $tag: T;
  readonly $bytes: Bytes;
}

/** A view of a record whose tag the union does not list. */
export class UnknownView<T extends Tag> extends Lent {
  declare $end: number;
  declare $tag: T;

  constructor(lease: Lease, at: number, end: number, tag: T) {
    super();
    this.$lease = lease;
    this.$at = at;
    this.$end = end;
    this.$tag = tag;
  }

  get $type(): "$unknown" {
    return "$unknown";
  }

  get $bytes(): BytesView {
    return new BytesView(this.$lease, this.$at, this.$end);
  }

  toJSON(): object {
    const { $type, $tag, $bytes } = this;
    return { $type, $tag: typeof $tag === "bigint" ? String($tag) : $tag, $bytes };
  }

  [INSPECT](depth: number | null, options: InspectOptions, inspect: Inspect): string {
    return `UnknownView ${inspect({ $tag: this.$tag, $bytes: this.$bytes }, { ...options, depth })}`;
  }
}
