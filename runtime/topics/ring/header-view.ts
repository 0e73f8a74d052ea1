import { LiveData } from "../../memory/live-data.js";
import { Lease } from "../../records/lease.js";
import { checkAgrees } from "../../records/refusals.js";
import type { HeaderField } from "../../rings/layout.js";
import type { Ring } from "../../rings/ring.js";
import type { RingTopicSpec, TopicTypes } from "../payload.js";

type Parts = NonNullable<RingTopicSpec<TopicTypes>["ringHeader"]>;

const isHeld = (size: unknown): size is HeaderField => typeof size === "object" && size !== null && "name" in size;

/** A view of a ring's header, which expires with the ring. */
export class HeaderView {
  readonly ring: Ring;
  readonly view: object | undefined;
  private readonly parts: Parts;
  private readonly views: readonly object[];

  constructor(ring: Ring, parts: Parts = [], kind: "View" | "Editor") {
    this.ring = ring;
    this.parts = parts;
    this.views = parts.map(({ base, record }) => {
      const { region, at } = ring.locate({ ...(base !== undefined && { base }), at: 0 });
      const lease = new Lease(new LiveData(region));
      ring.onClose(() => lease.revoke());
      return new record[kind](lease, at, at + record.size);
    });
    this.view = this.views.length > 1 ? this.join() : this.views[0];
    if (kind === "Editor" && this.view) this.fixSizes(this.view);
  }

  toObject(): Record<string, unknown> {
    return Object.assign({}, ...this.parts.map(({ record }, n) => record.toObject(this.views[n] as never))) as Record<
      string,
      unknown
    >;
  }

  /** Everyone who opens the ring later finds its parts by these fields. */
  private fixSizes(editor: object): void {
    const { dataAt, bufferSize, slotCount, slotSize, text } = this.ring.layout;
    for (const size of [dataAt, bufferSize, slotCount, slotSize, text?.length]) {
      if (!isHeld(size)) continue;
      const holder = this.views.find((view) => size.name in view)!;
      const get = (): unknown => Reflect.get(Object.getPrototypeOf(holder) as object, size.name, holder);
      const set = (value: unknown): void => checkAgrees(size.name, value, get(), "for as long as the ring exists");
      Object.defineProperty(editor, size.name, { get, set });
    }
  }

  /** For a header that is spread over segments, or has fields in the trailer too. */
  private join(): object {
    const joined = {};
    for (const view of this.views) {
      const accessors = Object.getOwnPropertyDescriptors(Object.getPrototypeOf(view));
      for (const [name, { get, set }] of Object.entries(accessors)) {
        if (!get || name.includes("$")) continue;
        Object.defineProperty(joined, name, {
          get: get.bind(view),
          ...(set && { set: set.bind(view) }),
          enumerable: true,
          configurable: true,
        });
      }
    }
    return joined;
  }
}
