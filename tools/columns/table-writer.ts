import type { Schema } from "apache-arrow";
import { ipcEncoder } from "./ipc.js";
import type { Format } from "./options.js";
import type { Outputs } from "./outputs.js";
import type { Encoder, Sink } from "./sink.js";
import type { Table } from "./table.js";
import type { Tables } from "./tables.js";

/** Takes rows from tables, and writes each table to its output. */
export class TableWriter {
  /** Those whose schemas are written, and those that now get the rows. */
  private readonly tables: Tables;
  private filling: Tables;
  private readonly outputs: Outputs;
  private readonly newEncoder: (schema: Schema, sink: Sink) => Encoder;
  private readonly started = new Map<Table, { readonly sink: Sink; readonly encoder: Encoder }>();

  private constructor(tables: Tables, outputs: Outputs, newEncoder: TableWriter["newEncoder"]) {
    this.tables = this.filling = tables;
    this.outputs = outputs;
    this.newEncoder = newEncoder;
  }

  static async open(tables: Tables, outputs: Outputs, format: Format): Promise<TableWriter> {
    if (format === "arrow") {
      return new TableWriter(tables, outputs, (schema, sink) => ipcEncoder(schema, sink, outputs.areFiles));
    }
    const { parquetEncoder } = await import("./parquet.js");
    return new TableWriter(tables, outputs, (schema, sink) => parquetEncoder(schema, sink, tables.all.length));
  }

  /** How many have been written. */
  get bytes(): number {
    return [...this.started.values()].reduce((sum, { sink }) => sum + sink.bytes, 0);
  }

  get rows(): number {
    return this.filling.rows;
  }

  /** Writes the tables that have a full batch. */
  async keepUp(filling: Tables): Promise<void> {
    if (filling !== this.filling) await this.writeRest();
    this.filling = filling;
    for (const table of filling.all) if (table.isFull) await this.write(table);
  }

  /** Writes what it can, for a stream that will not be ended. */
  async flush(): Promise<void> {
    if (this.filling.isSound) await this.writeRest();
    for (const { sink } of this.started.values()) await sink.flushed();
  }

  /** A table without rows is written too, so that a query finds each file whatever the input held. */
  async end(): Promise<void> {
    await this.writeRest();
    for (const table of this.tables.all) {
      if (!this.started.has(table)) await this.write(table);
      const { sink, encoder } = this.started.get(table)!;
      await encoder.end();
      await sink.flushed();
      await this.outputs.close(table.name);
    }
  }

  abandon(): void {
    for (const { encoder } of this.started.values()) encoder.abandon?.();
  }

  private async writeRest(): Promise<void> {
    for (const table of this.filling.all) if (table.length > 0) await this.write(table);
  }

  private write(filled: Table): Promise<void> {
    const table = this.tables.counterpartOf(filled)!;
    if (!this.started.has(table)) {
      const sink = this.outputs.open(table.name);
      this.started.set(table, { sink, encoder: this.newEncoder(table.schema, sink) });
    }
    return this.started.get(table)!.encoder.write(filled.take(table));
  }
}
