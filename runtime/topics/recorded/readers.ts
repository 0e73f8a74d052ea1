// What `recording` and `history` load.
import { keepTrying } from "../../calls/keep-trying.js";
import { Playhead } from "../../journal/playhead.js";
import { unitOf } from "../../rings/open/geometry.js";
import type { Location } from "../../rings/open/location.js";
import { RingSource, type SourceOptions } from "../../rings/source.js";
import type { RingTopicSpec, TopicSpec, TopicTypes } from "../payload.js";
import type { RingReaderOptions } from "../ring/options.js";
import { History } from "./history.js";
import { HistoryReader } from "./history-reader.js";
import { HistorySource, type Legs } from "./history-source.js";
import { RecordedLosses } from "./losses.js";
import type { RecordingOptions } from "./options.js";
import { RecordedReader } from "./reader.js";
import { RecordingSource } from "./recording-source.js";

export function openRecording<T extends TopicTypes>(spec: TopicSpec<T>, options: RecordingOptions): RecordedReader<T> {
  const { recording, from, to, onLoss, signal } = options;
  signal?.throwIfAborted();
  const playhead = new Playhead(recording, {
    from: from === "earliest" ? undefined : from,
    to,
    report: (loss, message) => losses.reportRecorded(loss, message),
  });
  const losses: RecordedLosses = new RecordedLosses(spec.name, playhead.feed?.unit ?? "records", onLoss);
  try {
    return new RecordedReader(spec, new RecordingSource(recording, playhead, spec), losses);
  } catch (error) {
    playhead.close();
    throw error;
  }
}

const DEFAULT_PATIENCE_MS = 5000;
/** Records are always copied, since a view that was overrun could not be taken back. */
const OBSERVER = {
  role: "observer",
  from: "earliest",
  idle: "backoff",
  live: false,
  isNew: false,
  prefault: false,
} as const;

/** `prepare` comes before each attempt to open the ring. */
export async function openHistory<T extends TopicTypes>(
  spec: RingTopicSpec<T>,
  location: Location,
  options: RingReaderOptions & Pick<SourceOptions, "role" | "idle"> & { readonly history: string },
  prepare: () => Promise<void>,
): Promise<HistoryReader<T>> {
  const { from = "earliest", onLoss, peerTimeout: patience = DEFAULT_PATIENCE_MS } = options;
  const losses = new RecordedLosses(spec.name, unitOf(spec.layout), onLoss);
  const history = new History(options.history, location, spec, (loss, message) => losses.reportRecorded(loss, message));
  const source = await keepTrying(options, async (isNew) => {
    await prepare();
    history.checkExists();
    const own = { ...options, from: from === "latest" ? from : "earliest", live: false, isNew } as const;
    const open: Legs["open"] = (role, report) =>
      new RingSource(spec, location, role === "own" ? own : OBSERVER, report);
    return new HistorySource({ history, losses, open, patience }, from);
  });
  losses.ring = source.own.source;
  await source.own.tap.ring.storage.prefaulted();
  return new HistoryReader(spec, source, losses);
}
