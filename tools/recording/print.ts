import type { Reader, TopicTypes } from "../../runtime/topics/index.js";
import { JsonLines } from "../../cli/support/json-lines.js";
import { LineCodec } from "../open/line-codec.js";
import { warn } from "../../cli/support/printable.js";
import { type Feed, Playback } from "./playback.js";

/** Prints a recording's records as `tail` would have. */
export async function printRecording(file: string, options: { limit?: number; headers?: boolean }): Promise<void> {
  const output = new JsonLines();
  let current: { feed: Feed; codec: LineCodec; reader: Reader<TopicTypes> } | undefined;
  let left = options.limit ?? Infinity;
  try {
    for await (const { feed } of new Playback(file, warn)) {
      if (current?.feed !== feed) current = { feed, codec: new LineCodec(feed.topic), reader: feed.openReader() };
      const { codec, reader } = current;
      while (left > 0 && !reader.finished) {
        left -= reader.poll(
          (view, header) => output.add(codec.toJSON(view, options.headers ? header : undefined)),
          Math.min(left, JsonLines.step),
        );
        if (output.full) await output.flush();
      }
      if (left === 0) return;
    }
  } finally {
    await output.flush();
  }
}
