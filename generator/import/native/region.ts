// A struct, or a member of one, as a region.
import { quote } from "../../source/wording.js";
import type { Draft, Value } from "../draft.js";
import { ImportError } from "../import-error.js";
import { Names } from "../names.js";
import type { Choices } from "../options.js";
import { flatten, isWord, type Member } from "./flatten.js";
import { fullName, inside, isStruct, type NativeType } from "./native-type.js";
import type { Found } from "./program.js";
import type { Translator } from "./translator.js";

/** A dot inside a template's arguments is part of the type. */
const PATH = /(\.\w+)*$/;

export const ownerOfRegion = (region: string): string => region.replace(PATH, "");

function follow(owner: NativeType, path: readonly string[], option: string): Pick<Member, "type" | "offset"> {
  return path.reduce(
    ({ type, offset }, step) => {
      const members = isStruct(type) ? flatten(type).filter((part): part is Member => !isWord(part)) : [];
      const member = members.find(({ name }) => name === step);
      if (member) return { type: member.type, offset: offset + member.offset };
      const hint =
        members.length > 0
          ? `; use one of ${members
              .slice(0, 20)
              .map(({ name }) => name)
              .join(", ")}`
          : "";
      throw new ImportError(`${option}: ${isStruct(type) ? fullName(type) : "it"} has no member ${quote(step)}${hint}`);
    },
    { type: owner, offset: 0 },
  );
}

function seqlockOf(record: NativeType, written: string): Value {
  if (written === "false") return false;
  const [begin, end] = written.split(",").map((path) => {
    const steps = path.trim().split(".");
    follow(record, steps, "--seqlock");
    return steps.map((step) => new Names().take(step)).join(".");
  });
  return end === undefined ? begin! : { begin, end };
}

export function writeRegion(
  draft: Draft,
  translator: Translator,
  region: string,
  owner: Found,
  choices: Choices,
): void {
  const { name, path, seqlock } = choices;
  const steps = PATH.exec(choices.region!)![0].split(".").slice(1);
  const { type, offset } = follow(owner.type, steps, "--region");
  const element = type.kind === "array" ? type.element : type;
  const record = inside(element).size === element.size ? inside(element) : element;
  if (!isStruct(record))
    throw new ImportError(`--region: ${quote(choices.region!)} is no struct, and no array of them`);
  if (steps.length === 0) translator.reserve(record, owner.name);
  draft.define("regions", region, {
    record: translator.spell(record, [owner.name, steps.at(-1) ?? "record"]).base,
    name,
    path,
    at: offset || undefined,
    count: type.kind === "array" ? type.length || "rest" : undefined,
    seqlock: seqlockOf(record, seqlock!),
  });
}
