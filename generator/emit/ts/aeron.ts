import type { RingLayout } from "../../../runtime/rings/layout.js";
import type { TopicParts } from "./topic-parts.js";
import { declareWriting } from "./writing.js";

/** Frames in which a generated writer has only the payload to fill, since the sink commits them with all the rest. */
const BARE_FRAMES: RingLayout = {
  name: "Aeron",
  dataAt: { at: 0 },
  cursors: {},
  framing: { kind: "byte_records", headerSize: 0, length: { name: "length", at: 0, size: 4 }, align: 1, wrap: "pad" },
  protocol: { kind: "length", clear: "consumer", producers: "one" },
  overflow: "backpressure",
};

/** A topic on Aeron is written as a ring is. */
export const aeronWriting = (parts: TopicParts): string => declareWriting({ ...parts, layout: BARE_FRAMES });
