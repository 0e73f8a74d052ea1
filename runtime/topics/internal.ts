// What generated code calls. It promises nothing from one release to the next.
export { type Region, region } from "../regions/region.js";
export { beginUpdate, loadCopy } from "../regions/steps.js";
export { changeStorer, type RecordNumbers } from "../regions/store-changes.js";
export { crc32 } from "../rings/framings/checksum.js";
export type { RingSink } from "../rings/sink.js";
export type { RingLayout } from "../rings/layout.js";
export type { Run } from "../transport/run.js";
export { type AdapterTopic, adapterTopic } from "./adapter/topic.js";
export { type AeronTopic, aeronTopic } from "./aeron/topic.js";
export { type NatsTopic, natsTopic } from "./nats/topic.js";
export type { Handler, LentRun, NotPromise, Payload, TopicTypes, Writing } from "./payload.js";
export { refusePromise } from "../calls/refuse-promise.js";
export { type Recordable, recordable } from "./recorded/recordable.js";
export { agreedTag, checkHeader, sparing } from "./ring/record-header.js";
export { integerHeader } from "../rings/integer-header.js";
export * from "../rings/own/layouts.js";
export { type RingTopic, ringTopic } from "./ring/topic.js";
export { type UnixTopic, unixTopic } from "./unix/topic.js";
