// The columns of a record, and the code that fills them. The code reads through the generated getters, so it knows
// nothing of layouts. It is compiled for each type, because V8 does without a view only where it can inline all of its
// uses, and keeps type feedback for each function.
import { LayoutError } from "../../runtime/records/index.js";
import {
  casesOf,
  fromFloat,
  type IntRepr,
  type Repr,
  type RecordShape,
  type Shape,
  toJson,
  type UnionShape,
} from "../internals.js";
import type { Column } from "./column.js";
import { ListColumn, StructColumn } from "./nested.js";
import { BoolColumn, FloatColumn, HugeDecimalColumn, IntColumn, SecondsColumn, WideColumn } from "./numbers.js";
import { BytesColumn, EnumColumn, PaddedColumn, TextColumn } from "./texts.js";

/** A record that holds another twice, which does so in turn, has twice as many columns at each step. */
const MOST_COLUMNS = 20_000;
/** Fewer numbers are quicker one by one than in a copy. */
const COPIED_FROM = 24;

/** A column, and the statements that add to it what the variable of a given name holds. */
export interface Filler {
  readonly column: Column;
  code(value: string): string;
}

/** Its code is given the view that has it. */
export interface Member extends Filler {
  readonly name: string;
  /** Where its value is in the record, if its column is `Loading`. */
  readonly at?: number | undefined;
}

const quote = JSON.stringify;

/** Keeps V8 from taking two types' code for the same. */
let compiled = 0;

export class Plan {
  private readonly constants = new Map<unknown, string>();
  private columns = 0;
  private variables = 0;

  /** The name by which code refers to a value. */
  refer(value: unknown): string {
    if (!this.constants.has(value)) this.constants.set(value, `c${this.constants.size}`);
    return this.constants.get(value)!;
  }

  /** The values of some expressions. Nothing of a schema is in them but quoted names, and numbers. */
  compile(expressions: readonly string[]): unknown[] {
    const names = [...this.constants.values()].join(", ");
    const source = `"use strict"; const [${names}] = constants; return [${expressions.join(",\n")}]; // ${compiled++}`;
    return (new Function("constants", source) as (constants: unknown[]) => unknown[])([...this.constants.keys()]);
  }

  membersOf(record: RecordShape): Member[] {
    return Object.entries(record.fields).map(([name, shape]) => {
      const repr = Object.hasOwn(record.reprs!, name) ? record.reprs![name] : undefined;
      const filler = this.fillerOf(`${record.name}.${name}`, shape, repr);
      const { column } = filler;
      const at = repr && "at" in repr && "load" in column ? repr.at : undefined;
      const code = (view: string): string =>
        at === undefined
          ? this.withValue(`${view}[${quote(name)}]`, filler)
          : `${this.refer(column)}.load(${view}.$lease.data, ${view}.$at + ${at});`;
      return { name, column, code, at };
    });
  }

  /** Of a case that its union does not list. Its tag may be of any type, and is spelled as in JSON. */
  membersOfUnknown({ tagShape = "plain" }: UnionShape): Member[] {
    const spell = (tag: unknown): string => String(tagShape === "plain" ? tag : toJson("$tag", tagShape, tag));
    const tag = this.plain(new TextColumn(), (view) => `${this.refer(spell)}(${view}.$tag)`);
    return [{ name: "$tag", ...tag }, this.bytesMember((view) => `${view}.$bytes`)];
  }

  /** A position has more digits than a decimal can. */
  membersOfPlacement(): Member[] {
    const time = new WideColumn("$time", { kind: "int", bits: 64, time: "ns" });
    return [
      { name: "$position", ...this.plain(new TextColumn(), (placement) => `String(${placement}.position)`) },
      { name: "$time", ...this.plain(time, (placement) => `${placement}.time`) },
    ];
  }

  bytesMember(convert?: (value: string) => string): Member {
    return { name: "$bytes", ...this.plain(new BytesColumn(), convert) };
  }

  struct(members: readonly Member[]): Filler {
    // Parquet has no group without members, so a column says only that the record is there.
    if (members.length === 0) return this.plain(new BoolColumn(), () => "true");
    const column = new StructColumn(members.map(({ name, column }) => [name, column]));
    const code = (view: string): string =>
      `${members.map((member) => member.code(view)).join("\n")} ${this.refer(column)}.length++;`;
    return { column, code };
  }

  private fillerOf(label: string, shape: Shape, repr: Repr | undefined): Filler {
    if (++this.columns > MOST_COLUMNS) {
      const message = `the table would have over ${MOST_COLUMNS.toLocaleString("en-US")} columns, by ${label}`;
      throw new LayoutError("UNSUPPORTED", message);
    }
    if (shape === "bytes") return this.plain(new BytesColumn());
    if (typeof shape === "string") return this.scalar(label, repr!);
    if ("enum" in shape) return this.plain(new EnumColumn(shape));
    if ("record" in shape) return this.struct(this.membersOf(shape.record));
    if ("union" in shape) return this.choice(shape.union);
    if ("array" in shape) return this.list(label, shape.array, repr);
    const { decimals, asFloat } = shape;
    const Decimals = (repr as IntRepr).bits > 64 ? HugeDecimalColumn : WideColumn;
    // Within `exactly`, a getter gives the units themselves where a float would lose some.
    const units = (value: string): string =>
      `typeof ${value} === "bigint" ? ${value} : ${this.refer(fromFloat)}(${quote(label)}, ${value}, ${decimals})`;
    return this.plain(new Decimals(label, repr as IntRepr, decimals), asFloat && units);
  }

  private scalar(label: string, repr: Repr): Filler {
    switch (repr.kind) {
      case "bool":
        return this.plain(new BoolColumn());
      case "float":
        return this.plain(new FloatColumn(repr));
      case "text":
      case "padded":
        return this.plain(repr.kind === "padded" && repr.size >= 4 ? new PaddedColumn(repr) : new TextColumn());
      case "int":
        // No number of Arrow's that Parquet's readers keep exact has 39 digits.
        if (repr.bits > 64) return this.plain(new TextColumn(), (value) => `String(${value})`);
        if (repr.time === "s") return this.plain(new SecondsColumn(label, repr));
        return this.plain(repr.bits > 32 || repr.time ? new WideColumn(label, repr) : new IntColumn(repr));
    }
  }

  private plain(column: Column, convert = (value: string): string => value): Filler {
    return { column, code: (value) => `${this.refer(column)}.add(${convert(value)});` };
  }

  private list(label: string, shape: Shape, repr: Repr | undefined): Filler {
    const element = this.fillerOf(label, shape, repr);
    const column = new ListColumn(element.column);
    const isCopied =
      typeof shape === "string" && (repr?.kind === "int" ? !repr.nulls : repr?.kind === "float" && !repr.hasNulls);
    const code = (array: string): string => {
      const index = this.variable();
      const each = this.withValue(`${array}.at(${index})`, element);
      const copy = `if (${array}.length < ${COPIED_FROM} || !${this.refer(element.column)}.addAll?.(${array}))`;
      const loop = `for (let ${index} = 0; ${index} < ${array}.length; ${index}++) { ${each} }`;
      return `${isCopied ? copy : ""} ${loop} ${this.refer(column)}.close();`;
    };
    return { column, code };
  }

  /** Parquet has no unions. This is a struct of `$type` and a member for each case, of which all but one are null. */
  private choice(union: UnionShape): Filler {
    const cases = [
      ...casesOf(union).map((record) => [record.name, this.membersOf(record)] as const),
      ["$unknown", this.membersOfUnknown(union)] as const,
    ];
    return this.struct([
      { name: "$type", ...this.plain(new TextColumn(), (view) => `${view}.$type`) },
      ...cases.map(([name, members]): Member => {
        const { column, code } = this.struct(members);
        const otherwise = `${this.refer(column)}.addNull();`;
        return {
          name,
          column,
          code: (view) => `if (${view}.$type === ${quote(name)}) { ${code(view)} } else ${otherwise}`,
        };
      }),
    ]);
  }

  /** What is absent is null too. */
  private withValue(expression: string, { column, code }: Filler): string {
    const value = this.variable();
    const isNull = `${value} === null || ${value} === undefined`;
    return `const ${value} = ${expression}; if (${isNull}) ${this.refer(column)}.addNull(); else { ${code(value)} }`;
  }

  private variable(): string {
    return `v${this.variables++}`;
  }
}
