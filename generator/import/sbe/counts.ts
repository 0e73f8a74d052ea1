// SBE 2.0's `numGroups` and `numVarDataFields`, by which a reader passes over the groups and data of a newer version.
import { type Draft, field, type Keys, type Value } from "../draft.js";
import type { Encoding, Encodings } from "./encodings.js";
import type { Element } from "./xml.js";

export type Part = "group" | "data";

export const COUNTS: Readonly<Record<Part, string>> = { group: "numGroups", data: "numVarDataFields" };

/** Unknown groups nest at most so deep. */
const DEPTH = 3;

export const hasCount = ({ children }: Element, part: Part): boolean =>
  children.some((member) => member.get("name") === COUNTS[part] && member.get("presence") !== "constant");

/** Those that a newer version could give such a part. Nothing in a message says which, so all must be alike. */
function theOnly(candidates: readonly Element[], shapeOf: (type: Element) => string): Element | undefined {
  return new Set(candidates.map(shapeOf)).size === 1 ? candidates[0] : undefined;
}

export class Counts {
  readonly #draft: Draft;
  readonly #encodings: Encodings;
  readonly #defined = new Map<string, Encoding>();
  readonly #unknown = new Map<string, string | undefined>();

  constructor(draft: Draft, encodings: Encodings) {
    this.#draft = draft;
    this.#encodings = encodings;
  }

  /** The record for a header or a group's dimensions. There is one for each set of further keys for its members. */
  header(type: Element, extra: Readonly<Record<string, Keys | undefined>>): Encoding {
    const given = Object.entries(extra).filter(
      (entry): entry is [string, Keys] => entry[1] !== undefined && type.children.some(({ name }) => name === entry[0]),
    );
    const key = JSON.stringify([type.name, given]);
    if (!this.#defined.has(key)) {
      const counts = given
        .filter(([name]) => name !== "version" && name !== "schemaId")
        .map(([, keys]) => keys["default"]);
      const name = this.#draft.names.take([type.name, ...(counts as number[])].join("_"));
      this.#defined.set(key, this.#encodings.composite(type, name, new Map(given)));
    }
    return this.#defined.get(key)!;
  }

  /**
   * The field that holds the parts beyond the `known` ones, of which the field `count` has the number. Where their
   * shape cannot be told, it makes such a message bad data, unless it `isLast` and so hides nothing.
   */
  beyond(part: Part, count: string, known: number, isLast: boolean, depth = DEPTH): Value | undefined {
    const element = part === "group" ? this.#unknownGroup(depth) : this.#unknownData();
    if (element === undefined && isLast) return undefined;
    const extra = known > 0 ? `${count} - ${known}` : count;
    const keys = { repr: element ? `${element}[${extra}]` : `bytes[${known} - ${count}]`, if: `${count} > ${known}` };
    const doc = element
      ? "What a newer version has added."
      : "A newer version's parts cannot be passed over, so this is refused.";
    return field({ ...keys, doc });
  }

  #once(name: string, define: () => Keys | undefined): string | undefined {
    if (!this.#unknown.has(name)) {
      const body = define();
      this.#unknown.set(name, body && this.#draft.names.take(name));
      if (body) this.#draft.define("records", this.#unknown.get(name)!, body);
    }
    return this.#unknown.get(name);
  }

  #unknownData(): string | undefined {
    return this.#once("UnknownData", () => {
      const prefixOf = (type: Element): string => this.#encodings.primitiveOf(type.children[0]!).repr;
      const type = theOnly(this.#encodings.having(["length", "varData"]), prefixOf);
      return type && { fields: { data: { repr: "bytes", len_prefix: prefixOf(type) } } };
    });
  }

  #unknownGroup(depth: number): string | undefined {
    const name = `Unknown${"Inner".repeat(DEPTH - depth)}Group`;
    return this.#once(name, () => {
      const shapeOf = ({ children }: Element): string =>
        JSON.stringify(
          children.map((member) => ["name", "primitiveType", "type", "offset"].map((key) => member.get(key))),
        );
      const type = depth > 0 && theOnly(this.#encodings.having(["blockLength", "numInGroup"]), shapeOf);
      if (!type) return undefined;
      const inner = (part: Part): Value | undefined =>
        hasCount(type, part) ? this.beyond(part, `outer.size.${COUNTS[part]}`, 0, false, depth - 1) : undefined;
      const fields = { block: "bytes[outer.size.blockLength]", groups: inner("group"), data: inner("data") };
      const entry = this.#once(`${name}_entry`, () => ({ fields }));
      return { fields: { size: this.header(type, {}).keys["repr"], entries: `${entry}[size.numInGroup]` } };
    });
  }
}
