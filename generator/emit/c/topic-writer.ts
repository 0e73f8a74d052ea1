import type { Named, RecordModel, TopicModel, UnionModel } from "../../model/model.js";
import type { Code } from "../shared/code.js";
import type { OwnTopic } from "../shared/own-topic.js";
import { hasConstants, hasDefaults, needsSealing } from "../shared/struct-shape.js";
import type { Names } from "./names.js";
import { Reading } from "./read.js";
import { inlineFunction } from "./syntax.js";

const UNLESS_FAILED = "if (status != LAYOUTGEN_OK) return status;";
const BYTES = ["const void *bytes", "size_t length"];

/** Writes the functions of one topic's writer. */
class WriterFunctions {
  readonly #topic: TopicModel;
  readonly #names: Names;
  /** The first two arguments of the support file's functions. */
  readonly #ring: string;

  constructor(topic: TopicModel, names: Names) {
    this.#topic = topic;
    this.#names = names;
    this.#ring = `&writer->ring, &${names.of(topic)}`;
  }

  ofSlots(record: RecordModel): Code[] {
    const type = this.#names.of(record);
    const size = this.#names.of(record, "SIZE");
    const claim = (mayWait: boolean): Code => [
      "void *slot;",
      `layoutgen_status status = layoutgen_claim_slot(${this.#ring}, ${mayWait}, &slot);`,
    ];
    const seal = needsSealing(record) && this.#names.of(record, "seal");
    const publish = "return layoutgen_publish_slot(&writer->ring);";
    return [
      ...this.#withTry("publish", [`const ${type} *record`], (mayWait) => [
        claim(mayWait),
        UNLESS_FAILED,
        `memcpy(slot, record, ${size});`,
        seal && `${seal}(slot);`,
        publish,
      ]),
      ...this.#withTry("publish_bytes", BYTES, (mayWait) => [
        this.#checkWhole(record, [
          `layoutgen_pass(&source, ${size});`,
          hasConstants(record) &&
            `layoutgen_expect(&source, length < ${size} || ${this.#names.of(record, "has_constants")}(bytes), LAYOUTGEN_LAYOUT_MISMATCH);`,
        ]),
        claim(mayWait),
        UNLESS_FAILED,
        `memcpy(slot, bytes, ${size});`,
        publish,
      ]),
      ...this.#withTry("claim", [`${type} **record`], (mayWait) => [
        claim(mayWait),
        `*record = (${type} *)slot;`,
        `if (status == LAYOUTGEN_OK) ${hasDefaults(record) ? `${this.#names.of(record, "init")}(*record)` : `memset(slot, 0, ${size})`};`,
        "return status;",
      ]),
      this.#function(
        "commit",
        [],
        [
          seal && `if (writer->ring.reserved) ${seal}(layoutgen_at_position(${this.#ring}));`,
          "return layoutgen_commit_slot(&writer->ring);",
        ],
      ),
    ];
  }

  ofBytes(): Code[] {
    return [
      ...this.#withTry("publish", BYTES, (mayWait) => this.#copyToFrame(mayWait)),
      ...this.#withTry("claim", ["size_t length", "void **payload"], (mayWait) => {
        return `return layoutgen_claim_frame(${this.#ring}, length, ${mayWait}, payload);`;
      }),
      this.#function("commit", ["size_t length"], this.#commitFrame()),
    ];
  }

  ofEncoded(payload: RecordModel | UnionModel): Code[] {
    const names = this.#names;
    const read =
      payload.kind === "record"
        ? new Reading(names, "&source").readRecord(payload, "record")
        : `${names.of(payload, "read_from")}(&record, &source);`;
    return [
      ...this.#withTry("publish", [`const ${names.of(payload)} *record`], (mayWait) => [
        `size_t length = ${names.of(payload, "encoded_size")}(record);`,
        this.#claimFrame(mayWait),
        `status = ${names.of(payload, "encode")}(record, payload, length);`,
        "if (status != LAYOUTGEN_OK) return layoutgen_refuse_payload(&writer->ring, status);",
        this.#commitFrame(),
      ]),
      ...this.#withTry("publish_bytes", BYTES, (mayWait) => [
        this.#checkWhole(payload, [`${names.of(payload)} record;`, read]),
        this.#copyToFrame(mayWait),
      ]),
    ];
  }

  /** Refuses `bytes` unless `read` takes all of them from `source`. */
  #checkWhole({ name }: Named, read: Code): Code {
    return [
      "layoutgen_source source = layoutgen_source_of(bytes, length);",
      read,
      `if (!layoutgen_is_spent(&source)) return layoutgen_refuse_bytes(&writer->ring, "${name}", length, &source);`,
    ];
  }

  #copyToFrame(mayWait: boolean): Code {
    return [this.#claimFrame(mayWait), "layoutgen_put(payload, bytes, length);", this.#commitFrame()];
  }

  #claimFrame(mayWait: boolean): Code {
    const claim = `layoutgen_status status = layoutgen_claim_frame(${this.#ring}, length, ${mayWait}, &payload);`;
    return ["void *payload;", claim, UNLESS_FAILED];
  }

  #commitFrame(): Code {
    return `return layoutgen_commit_frame(${this.#ring}, length);`;
  }

  #function(part: string, parameters: readonly string[], body: Code): Code {
    const writer = `${this.#names.of(this.#topic, "writer")} *writer`;
    return inlineFunction("layoutgen_status", this.#names.of(this.#topic, part), [writer, ...parameters], body);
  }

  /** The function, and its twin that never waits. */
  #withTry(part: string, parameters: readonly string[], body: (mayWait: boolean) => Code): Code[] {
    return [this.#function(part, parameters, body(true)), this.#function(`try_${part}`, parameters, body(false))];
  }
}

export function emitWriting({ topic, slotSize }: OwnTopic, names: Names): Code[] {
  const { payload } = topic;
  const functions = new WriterFunctions(topic, names);
  if (payload.kind === "bytes") return functions.ofBytes();
  return payload.kind === "record" && slotSize > 0 ? functions.ofSlots(payload) : functions.ofEncoded(payload);
}
