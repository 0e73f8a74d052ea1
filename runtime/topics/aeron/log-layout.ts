import type { RingLayout } from "../../rings/layout.js";
import { Frame } from "./structures.js";

/** As much of a log as the write path and the generated writers need. A frame's header is the sink's to write. */
export const LOG_LAYOUT: RingLayout = {
  name: "an Aeron log",
  dataAt: { at: 0 },
  cursors: {},
  framing: {
    kind: "byte_records",
    headerSize: Frame.size,
    length: { name: "length", ...Frame.fields.length },
    lengthIncludesHeader: true,
    align: Frame.size,
    wrap: "pad",
  },
  protocol: { kind: "length", clear: "consumer", producers: "one" },
  overflow: "backpressure",
  lifecycle: { consumer: {} },
};
