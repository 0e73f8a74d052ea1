// `--check` with `--push`: the trial that an import makes, on a layout that is already written.
import type { LayoutModel, RingTransport, Schema, TopicModel } from "../model/model.js";
import { type Difference, differencesOfRecords, type Verdict } from "./compare.js";
import { Draft } from "./draft.js";
import { ImportError } from "./import-error.js";
import { compileFor, parseImported } from "./importer.js";
import { foldName, identifierFor } from "./names.js";
import type { NativeStruct } from "./native/native-type.js";
import { Translator } from "./native/translator.js";
import type { CheckOptions } from "./options.js";
import { definePayload } from "./ring/description.js";
import { bytesIn, findRing, isPadding, leavesOf } from "./ring/members.js";
import { payloadNameOf, tryLayout } from "./watch/observe-ring.js";

function chooseTopic({ topics }: Schema, { topic, prefix = "" }: CheckOptions): TopicModel {
  const rings = topics.filter(({ transport }) => transport.kind === "shm_ring" && !transport.layout.ring.ownFormat);
  const chosen =
    rings.find(({ name }) => name === prefix + (topic ?? "Ring")) ??
    (rings.length === 1 && !topic ? rings[0] : undefined);
  if (chosen) return chosen;
  const fix = rings.length > 0 ? `use one of ${rings.map(({ name }) => name).join(", ")}` : "it has none";
  throw new ImportError(`--topic must name a topic of the schema that has a layout; ${fix}`);
}

/** The trial does not look at the header's other fields. */
function* headerDifferences(
  { name, ring, header }: LayoutModel,
  slotSize: number,
  struct: NativeStruct,
): Generator<Difference> {
  const capacity = ring.slotCount ?? ring.bufferSize;
  const trailerAt =
    typeof capacity === "number" ? ring.dataAt.at + capacity * (ring.slotCount ? slotSize : 1) : undefined;
  for (const { base, record } of header) {
    const start = base === undefined ? 0 : trailerAt;
    for (const field of start === undefined ? [] : record.fields.filter((field) => !isPadding(field))) {
      const at = start! + field.offset;
      const leaves = leavesOf(struct, [at]);
      const namesakes = leaves.filter((leaf) => foldName(identifierFor(leaf.name)).endsWith(foldName(field.name)));
      if (
        (namesakes.length > 0 ? namesakes : leaves).some(
          ({ offset, type }) => offset === at && type.size === field.type.size,
        )
      )
        continue;
      yield {
        subject: `${name}.${field.name}`,
        message: `has ${field.type.size} bytes at offset ${at} in the schema, but not in the source`,
      };
    }
  }
}

export async function checkRing(schema: Schema, file: string, options: CheckOptions): Promise<Verdict> {
  const topic = chooseTopic(schema, options);
  const { layout } = topic.transport as RingTransport;
  const compiled = await compileFor(file, options);
  const { program } = compiled;
  const name = payloadNameOf(compiled, options);
  let types: Verdict = { differences: [], reached: [] };
  if (topic.payload.kind === "record" && !bytesIn(name)) {
    const draft = new Draft(program.bigEndian);
    const translator = new Translator(draft, options.bytes);
    const record = definePayload(translator, program.findAny(name), layout.ring.framing.kind === "byte_records");
    types = differencesOfRecords(
      topic.payload,
      parseImported(draft.toYaml([])).records.find((it) => it.name === record)!,
    );
  }
  const { slotSize, framing } = layout.ring;
  const usualSlot = framing.headerSize + (topic.payload.kind === "record" ? topic.payload.size : 0);
  const header = headerDifferences(
    layout,
    typeof slotSize === "number" ? slotSize : usualSlot,
    findRing(program, options.ring!),
  );
  const fault = await tryLayout(compiled, options, schema, topic);
  const trial =
    fault === undefined ? [] : [{ subject: layout.name, message: `fails against the ring's own code: ${fault}` }];
  return { differences: [...types.differences, ...header, ...trial], reached: [...types.reached, layout] };
}
