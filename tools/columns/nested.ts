// Columns that hold other columns. Their values are added to those, and then they are closed.
import type { Field } from "apache-arrow";
import { arrow } from "./arrow.js";
import { Column, Offsets } from "./column.js";

/** Any column may hold nulls, which costs nothing while it has none. */
const fieldOf = (name: string, { type }: Column): Field => new (arrow().Field)(name, type, true);

export class StructColumn extends Column {
  private readonly members: readonly Column[];

  constructor(members: readonly (readonly [name: string, column: Column])[]) {
    super(new (arrow().Struct)(members.map(([name, column]) => fieldOf(name, column))));
    this.members = members.map(([, column]) => column);
  }

  protected skip(): void {
    for (const member of this.members) member.addNull();
    this.length++;
  }

  protected takeParts(): object {
    return { children: this.members.map((member) => member.take()) };
  }
}

export class ListColumn extends Column {
  private readonly elements: Column;
  private readonly offsets = new Offsets();

  constructor(elements: Column) {
    super(new (arrow().List)(fieldOf("element", elements)));
    this.elements = elements;
  }

  close(): void {
    this.offsets.set(this.length++, this.elements.length);
  }

  protected skip(): void {
    this.close();
  }

  protected takeParts(): object {
    return { valueOffsets: this.offsets.ends(this.length), child: this.elements.take() };
  }
}
