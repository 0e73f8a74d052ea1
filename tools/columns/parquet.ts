// Parquet, by Apache's Rust library as WebAssembly.
import type { RecordBatch, Schema } from "apache-arrow";
import * as parquet from "parquet-wasm";
import { arrow } from "./arrow.js";
import { Ipc } from "./ipc.js";
import type { Encoder, Sink } from "./sink.js";

/** A row group is held until it is whole. All of a union's tables have one each, and share this many bytes. */
const HELD_BYTES = 256 * 2 ** 20;
const GROUP_BYTES = 32 * 2 ** 20;

/** The library can name only a column that is in no other. Those within one get a dictionary while that stays small. */
function propertiesOf({ fields }: Schema, tables: number): parquet.WriterProperties {
  const { DataType } = arrow();
  let builder = new parquet.WriterPropertiesBuilder()
    .setCompression(parquet.Compression.SNAPPY)
    .setStatisticsEnabled(parquet.EnabledStatistics.Chunk)
    .setMaxRowGroupBytes(Math.min(GROUP_BYTES, Math.ceil(HELD_BYTES / tables)));
  for (const { name, type } of fields) {
    if (!DataType.isUtf8(type)) builder = builder.setColumnDictionaryEnabled(name, false);
    // These are compared byte by byte, which takes a quarter of the time, and a feed is in the order of neither.
    if (DataType.isUtf8(type) || DataType.isBinary(type) || (DataType.isDecimal(type) && type.precision > 18)) {
      builder = builder.setColumnStatisticsEnabled(name, parquet.EnabledStatistics.None);
    }
    if (DataType.isTimestamp(type) || name === "$order") {
      builder = builder.setColumnEncoding(name, parquet.Encoding.DELTA_BINARY_PACKED);
    }
  }
  return builder.build();
}

/** A copy in the library's memory, which frees it once it has been written. */
function handOver(schema: Schema, batch: RecordBatch): parquet.RecordBatch {
  const table = parquet.Table.fromIPCStream(new Ipc(schema).add(batch).end().take());
  try {
    return table.recordBatch(0)!;
  } finally {
    table.free();
  }
}

/** It learns the schema from its first batch, so it needs one, even if that is empty. */
export function parquetEncoder(schema: Schema, sink: Sink, tables: number): Encoder {
  const { readable, writable } = new TransformStream<parquet.RecordBatch, parquet.RecordBatch>();
  const batches = writable.getWriter();
  const written = (async () => {
    for await (const chunk of await parquet.transformParquetStream(readable, propertiesOf(schema, tables))) {
      await sink.write(chunk as Uint8Array);
    }
  })();
  written.catch(() => undefined);
  return {
    async write(batch) {
      await Promise.race([batches.write(handOver(schema, batch)), written]);
      // The library would go on making bytes that the sink has no room for.
      await sink.flushed();
    },
    async end() {
      await Promise.all([batches.close(), written]);
    },
    abandon: () => void batches.abort().catch(() => undefined),
  };
}
