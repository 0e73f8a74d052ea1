import { codecIn, type RecordShape } from "../internals.js";
import { headerTypeOf, type LoadedTopic, payloadTypeOf } from "../open/load-topic.js";
import type { Source } from "./source.js";

export function typesOf(topic: LoadedTopic, withHeader = false): Pick<Source, "codec" | "header"> {
  const payload = payloadTypeOf(topic);
  const header = withHeader ? headerTypeOf(topic) : undefined;
  return { codec: payload && codecIn(payload), header: header && (codecIn(header) as RecordShape) };
}
