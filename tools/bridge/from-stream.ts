// A stream keeps its records and knows no reader, so the bridge keeps its own position, or it would repeat them all.
import { createHash } from "node:crypto";
import { existsSync, statSync } from "node:fs";
import { OptionError } from "../../generator/common/failure.js";
import { LayoutError, type NatsReader, type TopicTypes } from "../../runtime/topics/index.js";
import { datesOf, followInto } from "../internals.js";
import { fileAt, unlessMissing } from "../open/address.js";
import { ringOf } from "../open/place-topic.js";
import { Bookmark, type Mark } from "./bookmark.js";
import { openFeed } from "./from-feed.js";
import { carrierFor, type Crossing, type Route } from "./route.js";

type Reader = NatsReader<TopicTypes>;

function originOf({ source }: Route): { stream: string; subject: string } {
  const { stream, subject } = source.model.transport as { stream: string; subject: string };
  return { stream, subject };
}

/** Beside a ring, where it lasts as long as the ring does. Several streams may feed one. */
function usualFile(route: Route): string | undefined {
  const { source, target } = route;
  const ring = ringOf(target) && target.where.offset === undefined && fileAt(target.where);
  const servers = source.where.servers ?? (source.model.transport as { servers?: string[] }).servers;
  const key = JSON.stringify([originOf(route), String(servers ?? process.env["NATS_URL"] ?? "")]);
  return ring ? `${ring}.position-${createHash("sha256").update(key).digest("hex").slice(0, 8)}` : undefined;
}

/** Gives the file for the position, if there is one. Refuses to start where that could repeat the stream unasked. */
export async function positionFileFor(route: Route): Promise<string | undefined> {
  const { source, target, position, from } = route;
  const file = position ?? usualFile(route);
  if (from !== undefined || (file !== undefined && existsSync(file) && statSync(file).size > 0)) return file;
  const ring = file && (await unlessMissing(() => ringOf(target)?.inspect(target.where)));
  if (file && !(ring && (ring.generation || ring.next || Object.values(ring.cursors).some(Boolean)))) return file;
  const cause = file ? "already has records, and no position is kept for it" : "has no place for a position";
  throw new OptionError(
    (option) =>
      `${target.model.name} ${cause}, so records of ${source.model.name} could come twice; ` +
      `say where to start with ${option("from")}${file ? "" : `, or name a file for it with ${option("position")}`}`,
  );
}

export async function fromStream(crossing: Crossing, file: string | undefined): Promise<void> {
  const bookmark = file === undefined ? undefined : new Bookmark(file, originOf(crossing.route));
  try {
    const reader = await resume(crossing, bookmark);
    await forward(crossing, reader, bookmark).finally(() => reader.close());
  } finally {
    bookmark?.close();
  }
}

/** A sequence number is taken at its word. `earliest` and `latest` are for the first start. */
async function resume(crossing: Crossing, bookmark: Bookmark | undefined): Promise<Reader> {
  const { from = "earliest" } = crossing.route;
  if (typeof from === "bigint" || !bookmark?.found) return openFeed(crossing, from);
  const { next, time } = bookmark.found;
  const reader = await openFeed(crossing, next).catch((error: unknown) => {
    if (!(error instanceof LayoutError && error.code === "OUT_OF_RANGE")) throw error;
  });
  if (reader && !(datesOf(reader).firstSequence < next && datesOf(reader).first > time)) {
    crossing.job.note(`going on from ${next}, as kept in ${bookmark.path}`);
    return reader;
  }
  reader?.close();
  const stream = `the stream ${originOf(crossing.route).stream}`;
  throw new LayoutError("RING_RESET", `${stream} was replaced or cut back; to start anew, delete ${bookmark.path}`);
}

async function forward(crossing: Crossing, reader: Reader, bookmark: Bookmark | undefined): Promise<void> {
  const { destination, job } = crossing;
  const carrier = carrierFor(crossing, reader);
  const here = (): Mark => ({ next: reader.position, time: datesOf(reader).latest });
  let kept = here();
  bookmark?.save(kept);
  job.note("forwarding");

  let keeping: Promise<void> | undefined;
  const keep = async (): Promise<void> => {
    for (let mark; (mark = here()).next !== kept.next; kept = mark) {
      if (destination.unconfirmed > 0) await destination.confirmed();
      bookmark?.save(mark);
    }
  };
  const trouble = new AbortController();
  const afterWriting = (): void => {
    keeping ??= keep()
      .catch((error: unknown) => trouble.abort(error))
      .finally(() => (keeping = undefined));
  };
  const signal = AbortSignal.any([job.signal, trouble.signal]);
  try {
    // Outside the reader's handlers, where its position is that of the next record.
    while (await followInto(reader, () => false, signal)) await carrier.catchUp(signal, afterWriting);
  } catch (error) {
    trouble.abort(error);
    destination.close();
  }
  await keeping;
  await keep().catch((error: unknown) => trouble.abort(error));
  if (!bookmark) job.warn(`the first record that was not forwarded has the sequence number ${kept.next}`);
  trouble.signal.throwIfAborted();
}
