// A union tagged in a record header has no type for its tag until a topic gives it a layout.
import { rulesOf } from "../../../runtime/rings/rules.js";
import { asMapping, type Mapping } from "../../source/nodes.js";
import { attempt, forbid, giveUp, refuse } from "../../source/refusal.js";
import type { Span } from "../../source/source-file.js";
import { didYouMean } from "../../source/suggest.js";
import { quote } from "../../source/wording.js";
import { memoize, propertiesOf } from "../members.js";
import type { FixedField, FixedType, LayoutModel, UnionModel } from "../model.js";
import type { DefinitionOf, Namespace } from "../namespace.js";
import { asTagField, differingKey } from "../read-union.js";
import { spellType } from "../reprs.js";
import { caseWithTag } from "../union-tags.js";

function tagField({ name, recordHeader, ring }: LayoutModel, union: string, tag: string, at: Span): FixedField {
  const subject = `${quote(union)} is tagged by header.${tag}`;
  if (!recordHeader) refuse(at, `${subject}, but the layout ${quote(name)} has no record_header`);
  const properties = propertiesOf(recordHeader);
  const property = properties.get(tag);
  if (!property) {
    refuse(
      at,
      `${subject}, but ${quote(recordHeader.name)} has no such field${didYouMean({ text: tag, file: at.file }, properties.keys())}`,
    );
  }
  const field = asTagField(property, at);
  const { framing } = ring;
  const used = [
    framing.length,
    framing.checksum,
    framing.kind === "indexed" ? framing.offset : undefined,
    framing.kind === "slots" ? framing.flag : undefined,
    rulesOf(ring).field,
  ];
  if (field.fill || field.expect !== undefined || used.some((other) => other?.at === field.offset)) {
    refuse(at, `${subject}, but writers of ${quote(name)} store something else in that field`);
  }
  return field;
}

/** The first topic of a file that carries each union. */
export class HeaderTags {
  readonly #topics = new Map<string, Mapping>();
  readonly #names: Namespace;

  constructor(topics: readonly DefinitionOf<"topic">[], names: Namespace) {
    this.#names = names;
    for (const { value } of topics.toReversed()) {
      attempt(() => this.#topics.set(asMapping(value).requiredScalar("payload").text, asMapping(value)));
    }
  }

  typeOf(union: string, tag: string): FixedType | undefined {
    const topic = this.#topics.get(union);
    if (!topic) return undefined;
    const reference = topic.mapping("shm_ring")?.scalar("layout");
    if (!reference) refuseWithoutLayout(union, topic);
    return tagField(this.#names.model(reference, "layout"), union, tag, reference).type;
  }
}

export function refuseWithoutLayout(union: string, topic: Mapping): never {
  if (topic.incomplete) giveUp();
  const cause = `${quote(union)} is tagged in a record header, so it needs an shm_ring with a layout`;
  refuse(topic.valueSpan("payload"), cause);
}

/** The tag types that each union is known to agree with, so that many topics with one large union stay linear. */
const checkedTypes = memoize<UnionModel, Set<string>>(() => new Set());
const lowestCase = memoize(({ cases }: UnionModel) => cases.reduce((a, b) => (b.value < a.value ? b : a)));

/** That no case has a tag which means something else to the ring. */
function checkTagValues(union: UnionModel, tag: string, { name, ring }: LayoutModel, at: Span): void {
  const { framing, rules } = ring;
  const { pad, busy } = framing.kind === "byte_records" ? framing : {};
  const meanings = [
    { marker: pad, meaning: "padding" },
    { marker: busy, meaning: "a busy frame" },
    ...(framing.skip ?? []).map((marker) => ({ marker, meaning: "a frame to skip" })),
  ];
  for (const { marker, meaning } of meanings) {
    const mistaken = marker?.field.name === tag ? caseWithTag(union, marker.value)?.record : undefined;
    if (mistaken) refuse(at, `the tag of ${quote(mistaken.name)} is the value that marks ${meaning} in ${quote(name)}`);
  }
  const least = rules?.least?.find(({ field }) => field.name === tag)?.value;
  const lowest = lowestCase(union);
  if (least === undefined || lowest.value >= least) return;
  const found = `the tag of ${quote(lowest.record.name)} is ${lowest.value}`;
  forbid(at, `${found}, but the owner of ${name} requires a ${tag} of at least ${least}`);
}

/** Checks that the union's cases mean the same in this layout as where the union was read. */
export function checkHeaderTag(definition: DefinitionOf<"union">, tag: string, layout: LayoutModel, at: Span): void {
  const union = definition.model!;
  const { type } = tagField(layout, union.name, tag, at);
  checkTagValues(union, tag, layout, at);

  if (checkedTypes(union).has(spellType(type))) return;
  checkedTypes(union).add(spellType(type));
  const key = differingKey(definition, type);
  if (!key) return;
  const found = `${quote(key.text)} would be another tag in ${quote(layout.name)}`;
  refuse(at, `in ${quote(union.name)}, ${found}; keep a union in the same file as its topics, with one repr of tag`);
}
