import { checkOptions } from "../../calls/options.js";
import type { TopicSpec, TopicTypes } from "../payload.js";
import { loadReaders } from "./load.js";
import { RECORDING_OPTIONS, type RecordingOptions } from "./options.js";
import type { RecordedReader } from "./reader.js";

/** Any topic can be read from a recording. */
export interface Recordable<T extends TopicTypes> {
  openReader(options: RecordingOptions): Promise<RecordedReader<T>>;
}

/** The same topic, whose `openReader` also takes `recording`. */
export function recordable<T extends TopicTypes, Topic>(
  topic: Topic & { readonly spec: TopicSpec<T> },
): Recordable<T> & Topic {
  const { spec } = topic;
  return {
    ...topic,
    async openReader(options?: RecordingOptions) {
      if (options?.recording === undefined) return (topic as unknown as Recordable<T>).openReader(options!);
      checkOptions(spec.name, options, RECORDING_OPTIONS);
      return (await loadReaders()).openRecording(spec, options);
    },
  };
}
