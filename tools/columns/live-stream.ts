import { OptionError } from "../../generator/common/failure.js";
import { compareSchemas } from "../../runtime/evolution/compare.js";
import { LayoutError } from "../../runtime/records/index.js";
import { drainInto, followInto, schemaLentBy, type Take, takeWhile } from "../internals.js";
import type { Job } from "../job.js";
import type { Address } from "../open/address.js";
import { carriedSchemaOf } from "../open/load-topic.js";
import { endOfBacklog, observe, type Observer, type TailOptions } from "../open/observe.js";
import { topicOrRegionAt } from "../open/place-region.js";
import { Ipc } from "./ipc.js";
import type { RowOptions } from "./options.js";
import { Tables } from "./tables.js";
import { typesOf } from "./topic-types.js";

/** Batches are at least this far apart unless they are full, since each costs both ends as much as a thousand rows. */
const BATCH_MS = 20;

export async function* liveStream(
  address: Address,
  options: TailOptions & RowOptions,
  job: Job,
): AsyncGenerator<Uint8Array> {
  const placed = await topicOrRegionAt(address, { consumer: options.consumer });
  if ("region" in placed) {
    throw new LayoutError("UNSUPPORTED", `Arrow is for a topic's records, and ${placed.model.name} is a region`);
  }
  const { codec, header } = typesOf(placed, options.headers);
  const tables = new Tables(codec, {
    header,
    path: options.rows?.split("."),
    case: options.case,
    limit: options.limit,
  });
  const table = tables.all[0]!;
  if (tables.areMany) {
    const names = tables.all.map(({ name }) => name).join(", ");
    throw new OptionError((option) => `a stream holds one table, so give ${option("case")}, one of ${names}`);
  }
  const ipc = new Ipc(table.schema);
  const reader = await observe(placed, options, job);
  try {
    const take = warningOfNewFields(reader, carriedSchemaOf(placed.model), tables.taker(), job);
    const gather = (options.follow === false ? backlog : live)(reader, tables, take, job);
    yield ipc.take();
    try {
      for (let goesOn = true; goesOn && !tables.isDone && !job.signal.aborted;) {
        goesOn = await gather();
        if (table.length > 0) yield ipc.add(table.take()).take();
      }
    } catch (error) {
      if (tables.isSound && table.length > 0) yield ipc.add(table.take()).take();
      throw error;
    }
    if (options.follow !== false && !tables.isDone && reader.finished) job.note("the producer has finished");
    yield ipc.end().take();
  } finally {
    reader.close();
  }
}

/** Adds the rows of the next batch, and tells whether there may be another. */
type Gather = () => boolean | Promise<boolean>;

const hasRoom = (tables: Tables): boolean => !tables.isDone && !tables.all[0]!.isFull;

function backlog(reader: Observer, tables: Tables, take: Take): Gather {
  const isPastEnd = endOfBacklog(reader);
  let isOver = false;
  const takeBacklog = takeWhile(() => !(isOver ||= isPastEnd()), take);
  return () => {
    const { count } = drainInto(reader, (batch) => hasRoom(tables) && takeBacklog(batch));
    return count > 0 && !isOver;
  };
}

/** It goes on reading while rows wait, or else a small ring would lap it. */
function live(reader: Observer, tables: Tables, take: Take, job: Job): Gather {
  let dueAt = 0;
  return async () => {
    const pause = new AbortController();
    const stop = (): void => pause.abort();
    let timer: NodeJS.Timeout | undefined;
    const takeUntilDue: Take = (batch) => {
      take(batch);
      if (tables.all[0]!.length > 0) timer ??= setTimeout(stop, Math.max(0, dueAt - performance.now()));
      return hasRoom(tables);
    };
    job.signal.addEventListener("abort", stop);
    try {
      return (await followInto(reader, takeUntilDue, pause.signal)) || pause.signal.aborted;
    } finally {
      clearTimeout(timer);
      job.signal.removeEventListener("abort", stop);
      dueAt = performance.now() + BATCH_MS;
    }
  };
}

/** A stream keeps the columns that it began with, whereas a ring may be replaced by one with more fields. */
function warningOfNewFields(reader: Observer, own: string | undefined, take: Take, job: Job): Take {
  let known = own;
  return (batch) => {
    const lent = own && schemaLentBy(reader);
    const [added] = lent === known ? [] : compareSchemas((known = lent)!, own!).lacking;
    if (added) job.warn(`the ring's schema adds ${added.record}.${added.field}, for which this stream has no column`);
    return take(batch);
  };
}
