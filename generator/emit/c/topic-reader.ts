import type { Code } from "../shared/code.js";
import type { OwnTopic } from "../shared/own-topic.js";
import { hasConstants } from "../shared/struct-shape.js";
import type { Names } from "./names.js";
import { block, inlineFunction } from "./syntax.js";

/** The type of the `record` parameter, and the body that fills it in. */
function pollOf({ topic, slotSize }: OwnTopic, names: Names): { type: string; body: Code } {
  const { payload } = topic;
  const ring = `&reader->ring, &${names.of(topic)}`;
  if (payload.kind === "bytes")
    return { type: "layoutgen_slice *", body: `return layoutgen_take_frame(${ring}, record);` };
  const type = names.of(payload);
  if (payload.kind === "record" && slotSize > 0) {
    const body = [
      "const void *slot;",
      `layoutgen_status status = layoutgen_take_slot(${ring}, &slot);`,
      hasConstants(payload) &&
        `if (status == LAYOUTGEN_OK && !${names.of(payload, "has_constants")}(slot)) status = layoutgen_reject(&reader->ring, 1);`,
      `*record = (const ${type} *)slot;`,
      "return status;",
    ];
    return { type: `const ${type} **`, body };
  }
  const body = [
    "layoutgen_slice payload;",
    `layoutgen_status status = layoutgen_take_frame(${ring}, &payload);`,
    "if (status != LAYOUTGEN_OK) return status;",
    `if (${names.of(payload, "decode")}(record, payload.data, payload.length) == LAYOUTGEN_OK) return LAYOUTGEN_OK;`,
    "return layoutgen_reject(&reader->ring, layoutgen_frame_size(payload.length));",
  ];
  return { type: `${type} *`, body };
}

export function emitReading(own: OwnTopic, names: Names): Code[] {
  const { topic } = own;
  const { type, body } = pollOf(own, names);
  const parameters = [`${names.of(topic, "reader")} *reader`, `${type}record`];
  const read = block("for (;;)", [
    `layoutgen_status status = ${names.of(topic, "poll")}(reader, record);`,
    "if (status != LAYOUTGEN_EMPTY) return status;",
    "status = layoutgen_wait(&reader->ring, timeout_ms);",
    "if (status != LAYOUTGEN_OK) return status;",
  ]);
  return [
    inlineFunction("layoutgen_status", names.of(topic, "poll"), parameters, body),
    inlineFunction("layoutgen_status", names.of(topic, "read"), [...parameters, "int64_t timeout_ms"], read),
  ];
}
