import type { Mapping } from "../../source/nodes.js";
import { allOf, complain, giveUp, refuse } from "../../source/refusal.js";
import { quote } from "../../source/wording.js";
import type { LayoutModel, PayloadModel, RingTransport } from "../model.js";
import type { Namespace } from "../namespace.js";
import { checkCapacity, extentOf, type SizeKey } from "../ring/check-capacity.js";
import { ownLayout } from "../ring/own-format.js";
import { isFileName, optionalCount } from "../ring/places.js";
import { readPath } from "./read-network-transport.js";

type OnOverflow = RingTransport["onOverflow"];

export function readRingLayout(body: Mapping, payload: PayloadModel | undefined, names: Namespace): LayoutModel {
  const reference = body.scalar("layout");
  if (reference) return names.model(reference, "layout");
  const layout = ownLayout(payload ?? giveUp(), body.word<OnOverflow>("on_overflow") === "drop");
  names.claim(layout.name, "layoutgen's own ring format", body);
  return layout;
}

function readLocation(body: Mapping, layout: LayoutModel | undefined): RingTransport["location"] {
  const name = body.scalar("name");
  const path = body.scalar("path");
  if (name && path) refuse(body.keySpan("path"), "give name or path, not both");
  if (!name) return path && { path: readPath(path) };
  if (layout?.ring.segments) {
    refuse(body.keySpan("name"), `${quote(layout.name)} has segments, so give path, their directory, and not name`);
  }
  if (!isFileName(name.text.replace(/^\//, ""))) {
    const rule = 'a "/" and then 1 to 255 bytes with no other; for a file, use path';
    refuse(name, `${quote(name.text)} is not a shared-memory name, which is ${rule}`);
  }
  return { name: name.text };
}

function readOnOverflow(body: Mapping, layout: LayoutModel | undefined): OnOverflow {
  const onOverflow = body.word<OnOverflow>("on_overflow") ?? giveUp();
  const needed = onOverflow === "drop" ? "lap_detect" : "backpressure";
  if (layout && layout.ring.overflow !== needed) {
    const found = `${quote(layout.name)} has ${layout.ring.overflow}; use ${onOverflow === "drop" ? "block or fail" : "drop"}`;
    complain(body.valueSpan("on_overflow"), `on_overflow: ${onOverflow} needs overflow: ${needed}, but ${found}`);
  }
  return onOverflow;
}

function readSize(body: Mapping, key: SizeKey, layout: LayoutModel | undefined): number | undefined {
  const size = optionalCount(body, key, 1);
  if (size === undefined || !layout) return undefined;
  const { ring, name } = layout;
  const extent = extentOf(ring, key);
  if (extent === undefined) {
    const [framing, instead] = key === "buffer_size" ? ["slots", "slot_count"] : ["byte records", "buffer_size"];
    const own = key === "buffer_size" ? "a flat record goes in" : "a payload that is not one flat record goes in";
    const cause = `${ring.ownFormat ? `without a layout, ${own}` : `${quote(name)} has`} ${framing}`;
    refuse(body.keySpan(key), `${cause}, so give ${instead} and not ${key}`);
  }
  if (typeof extent !== "number") checkCapacity(ring, key, size, body.valueSpan(key));
  else if (extent !== size) refuse(body.valueSpan(key), `${key} is ${size}, but ${quote(name)} fixes it at ${extent}`);
  return size;
}

/** All of an `shm_ring` that does not depend on the payload. Without a layout, it is only checked. */
export function readRingTransport(body: Mapping, layout: LayoutModel | undefined): Omit<RingTransport, "zeroCopy"> {
  const [location, onOverflow, bufferSize, slotCount] = allOf(
    () => readLocation(body, layout),
    () => readOnOverflow(body, layout),
    () => readSize(body, "buffer_size", layout),
    () => readSize(body, "slot_count", layout),
  );
  return {
    kind: "shm_ring",
    ...(location && { location }),
    layout: layout ?? giveUp(),
    onOverflow,
    ...(bufferSize !== undefined && { bufferSize }),
    ...(slotCount !== undefined && { slotCount }),
  };
}
