// The constant of a record that has one size.
import { type Placed, preset, type RecordCodec } from "./codec.js";
import { locate, locateEditable } from "./locate.js";
import { isBlank } from "./memory.js";
import { outOfLine } from "./out-of-line.js";
import { defineRecord, inInput, type RecordType } from "./record.js";
import { SteadyScan } from "./scan.js";

export function defineFlatRecord<Plain extends object, Input, View extends Placed, Editor extends View, Offsets, Json>(
  codec: RecordCodec<Plain, Input, View, Editor>,
  offsets: Offsets,
): RecordType<Plain, Input, View, Editor, Offsets, Json> {
  const { name, size, View, read, checkConstants } = codec;
  const hasPresets = (codec.writeConstants ?? codec.writeDefaults ?? codec.seal) !== undefined;
  return defineRecord(codec, offsets, {
    decode(bytes, offset = 0) {
      try {
        const { lease, at, end } = locate(name, bytes, offset, size);
        checkConstants?.(lease.data, at);
        return read(lease.data, at, end);
      } catch (error) {
        throw inInput(error, offset);
      }
    },
    view(bytes, offset = 0) {
      try {
        const { lease, at } = locate(name, bytes, offset, size);
        checkConstants?.(lease.data, at);
        return new View(lease, at, at + size);
      } catch (error) {
        throw inInput(error, offset);
      }
    },
    edit(bytes, offset = 0) {
      const { lease, at } = locateEditable(name, bytes, offset, size);
      if (hasPresets && isBlank(lease.data, at, size)) preset(codec, lease.data, at);
      return new codec.Editor(lease, at, at + size);
    },
    scan: outOfLine((bytes) => {
      const { lease, at, end } = locate(name, bytes, 0, 0);
      return new SteadyScan(codec.views!(lease, at, end));
    }),
    editEach: outOfLine((bytes) => {
      const { lease, at, end } = locateEditable(name, bytes, 0, 0);
      for (let start = at; hasPresets && start + size <= end; start += size) {
        if (isBlank(lease.data, start, size)) preset(codec, lease.data, start);
      }
      return new SteadyScan(codec.editors!(lease, at, end));
    }),
  });
}
