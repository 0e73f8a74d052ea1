import { causeOf, OptionError, reworded } from "../../generator/common/failure.js";
import { count } from "../../generator/common/wording.js";
import type { RingWriter, TopicTypes, UnixTopic, UnixWriter } from "../../runtime/topics/index.js";
import { checkCount, Job, type Progress, type ProgressOptions } from "../job.js";
import type { Address } from "../open/address.js";
import { type Input, InputBytes } from "../open/input.js";
import { checkCanShutDown, type PlacedTopic, ringOf, topicAt } from "../open/place-topic.js";
import { JsonCodec } from "./json-codec.js";
import { parseLine, splitLines } from "./lines.js";

type Writer = RingWriter<TopicTypes> | UnixWriter<TopicTypes>;

/** What `publish` takes. */
export interface PublishOptions extends ProgressOptions {
  /** Afterwards, tell readers that the producer has finished. */
  readonly shutdown?: boolean | undefined;
  /** On a socket, first wait until this many readers are connected. A record always waits for one. */
  readonly readers?: number | undefined;
}

/** Publishes JSON Lines, and waits for room. It succeeds only once the transport has confirmed every record. */
export function publish(input: Input, address: Address, options: PublishOptions = {}): Promise<Progress> {
  return Job.run("publish", options, ["shutdown", "readers"], async (job) => {
    const { shutdown, readers } = options;
    const placed = await topicAt(address);
    const { name, transport } = placed.model;
    checkCount("readers", readers);
    if (shutdown) checkCanShutDown(placed.model);
    if (readers !== undefined && transport.kind !== "unix") {
      throw new OptionError(
        (option) => `${option("readers")} needs a unix topic, and ${name} is a ${transport.kind} topic`,
      );
    }
    const bytes = new InputBytes(input);
    const writer = await openWriter(placed, job);
    // Closing is what ends a wait for room.
    job.signal.addEventListener("abort", () => writer.close());
    try {
      await publishLines(bytes, writer, new JsonCodec(placed), readers, job);
      if (!ringOf(placed)) await writer.drained();
      else if (shutdown) (writer as RingWriter<TopicTypes>).shutdown();
    } finally {
      writer.close();
    }
  });
}

function openWriter(placed: PlacedTopic, job: Job): Promise<Writer> {
  const { model, topic, where } = placed;
  return (
    ringOf(placed)?.openWriter(where) ??
    (topic as UnixTopic<TopicTypes>).openWriter({ ...where, onLoss: (loss) => job.loseWritten(loss, model.name) })
  );
}

async function publishLines(
  input: InputBytes,
  writer: Writer,
  codec: JsonCodec,
  readers: number | undefined,
  job: Job,
): Promise<void> {
  const socket = "readers" in writer ? writer : undefined;
  let lineNumber = 0;
  let records = 0;
  job.follow(() => ({ records }));

  const send = async (value: unknown, header: unknown): Promise<void> => {
    await socket?.waitForReaders(1);
    await writer.send(value, header);
  };
  const publishLine = async (line: Buffer): Promise<void> => {
    const json = parseLine(line);
    if (json === undefined) return;
    const [value, header] = codec.fromJSON(json, "$inputOf");
    if (socket?.readers === 0 || !writer.tryPublish(value, header)) {
      await job.waitingFor(`${socket ? "a reader" : "the consumer"} to make room`, send(value, header));
    }
    records++;
  };

  try {
    if (readers) await job.waitingFor(count(readers, "reader"), socket!.waitForReaders(readers));
    for await (const lines of splitLines(input.chunks(job.signal))) {
      for (const line of lines) {
        job.signal.throwIfAborted();
        lineNumber++;
        try {
          await publishLine(line);
        } catch (error) {
          throw reworded(error, `line ${lineNumber}: ${causeOf(error)}`);
        }
      }
    }
    job.signal.throwIfAborted();
  } catch (error) {
    const cause = job.signal.aborted ? job.interruption() : error;
    throw reworded(cause, `${causeOf(cause)} (${count(records, "record")} published)`);
  }
}
