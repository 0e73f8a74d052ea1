// The entry point `layoutgen/tools`. Nothing here prints or exits. A file format's library is loaded only by the calls
// that need it.
export { type ErrorCode, LayoutError } from "../runtime/records/index.js";
export { bridge, type BridgeOptions } from "./bridge/bridge.js";
export { convert } from "./columns/convert.js";
export type { ConvertOptions, RowOptions } from "./columns/options.js";
export type { TableOutput } from "./columns/outputs.js";
export { tailArrow, type TailArrowOptions } from "./columns/tail-arrow.js";
export { type ArrowOf, toArrow } from "./columns/to-arrow.js";
export { inspect, inspector, type Report } from "./inspect/inspect.js";
export type { RegionReport } from "./inspect/region.js";
export type { ConsumerReport, PeerReport, RingReport } from "./inspect/ring.js";
export type { JobOptions, Notice, Progress, ProgressOptions, ToolLoss } from "./job.js";
export { decode } from "./json/decode.js";
export { publish, type PublishOptions } from "./json/publish.js";
export { tail } from "./json/tail.js";
export { metrics, type MetricsOptions, serveMetrics } from "./metrics/metrics.js";
export type { Address, Place } from "./open/address.js";
export type { DecodeOptions } from "./open/decode-options.js";
export type { Input } from "./open/input.js";
export type { TailOptions } from "./open/observe.js";
export { openStored, type StoredOptions, type StoredTopic, type StoredTypes } from "./open/open-stored.js";
export type { Range } from "./recording/range.js";
export { record, type RecordOptions } from "./recording/record.js";
export type { Output } from "./recording/output.js";
export { replay, type ReplayOptions } from "./replay/replay.js";

/** @internal */
export { isHungUp } from "./internals.js";
