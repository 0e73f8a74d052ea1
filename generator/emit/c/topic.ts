// Types the support file's ring for one topic. The protocol is all there.
import { type Code, paragraphs } from "../shared/code.js";
import { hexEscapes, type OwnTopic } from "../shared/own-topic.js";
import { docLines } from "../shared/user-text.js";
import type { Names } from "./names.js";
import { block, docComment, inlineFunction, longLiteral, optionalText, stringLiteral, typedef } from "./syntax.js";
import { emitReading } from "./topic-reader.js";
import { emitWriting } from "./topic-writer.js";

function emitFallbacks({ fallbacks }: OwnTopic, name: string): Code {
  const rows = fallbacks.map(({ record, field, bytes, at, count, stride, size, tag, tagAt }) => {
    const [value, tagged] = [bytes, tag].map((hex) => `"${hexEscapes(hex)}", ${hex.length / 2}`);
    return `{"${record}", "${field}", ${value}, ${at}, ${count}, ${stride}, ${size}, ${tagged}, ${tagAt}},`;
  });
  const last = "{NULL, NULL, NULL, 0, 0, 0, 0, 0, NULL, 0, 0},";
  return `${block(`static const layoutgen_fallback ${name}[] =`, [rows, last])};`;
}

function emitDescription(own: OwnTopic, names: Names): Code {
  const consumers = own.consumers.length > 0 && names.of(own.topic, "consumers");
  const fallbacks = own.fallbacks.length > 0 && names.of(own.topic, "fallbacks");
  // C++17 has no designated initializers.
  const members = [
    `/* label */ "${own.topic.name}",`,
    `/* name */ ${optionalText(own.name)},`,
    `/* path */ ${optionalText(own.path)},`,
    `/* on_overflow */ LAYOUTGEN_${own.onOverflow.toUpperCase()},`,
    `/* slot_size */ ${own.slotSize},`,
    `/* min_size */ ${own.minSize},`,
    `/* capacity */ ${own.capacity ?? 0},`,
    "/* schema */",
    longLiteral(own.schema),
    `/* consumers */ ${consumers || "NULL"},`,
    `/* many_producers */ ${own.hasManyProducers},`,
    `/* fallbacks */ ${fallbacks || "NULL"},`,
  ];
  return [
    consumers && `static const char *const ${consumers}[] = {${own.consumers.map(stringLiteral).join(", ")}, NULL};`,
    fallbacks && emitFallbacks(own, fallbacks),
    docComment(docLines(own.topic)),
    `${block(`static const layoutgen_topic ${names.of(own.topic)} =`, members)};`,
  ];
}

export function emitTopic(own: OwnTopic, names: Names): Code {
  const { topic } = own;
  const options = "const layoutgen_options *options";
  const end = (side: "writer" | "reader"): Code[] => {
    const type = names.of(topic, side);
    const body = `return layoutgen_open(&${side}->ring, &${names.of(topic)}, ${side === "writer"}, options);`;
    return [
      typedef("struct", type, "layoutgen_ring ring;"),
      inlineFunction("layoutgen_status", names.of(topic, `open_${side}`), [`${type} *${side}`, options], body),
    ];
  };
  return paragraphs([
    emitDescription(own, names),
    inlineFunction(
      "layoutgen_status",
      names.of(topic, "remove"),
      [options],
      `return layoutgen_remove(&${names.of(topic)}, options);`,
    ),
    own.consumers.length > 0 &&
      inlineFunction(
        "layoutgen_status",
        names.of(topic, "evict"),
        ["const char *consumer", options],
        `return layoutgen_evict(&${names.of(topic)}, consumer, options);`,
      ),
    ...end("writer"),
    ...emitWriting(own, names),
    ...end("reader"),
    ...emitReading(own, names),
  ]);
}
