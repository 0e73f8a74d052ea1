// The constant of a record that must be measured: one that is not flat, or that takes no bytes.
import { checkForReading, endOf, limitOf, type Placed, preset, type RecordCodec, type Tail } from "./codec.js";
import { LayoutError } from "./layout-error.js";
import { locate, locateEditable } from "./locate.js";
import { isBlank } from "./memory.js";
import { outOfLine } from "./out-of-line.js";
import { defineRecord, fits, inInput, type RecordType } from "./record.js";
import { MeasuredScan } from "./scan.js";
import { clearTail, type TailEditor } from "./tail-edit.js";

export function defineVariableRecord<
  Plain extends object,
  Input,
  View extends Placed,
  Editor extends View,
  Offsets,
  Json,
>(
  codec: RecordCodec<Plain, Input, View, Editor>,
  offsets: Offsets,
): RecordType<Plain, Input, View, Editor, Offsets, Json> {
  const { name, size, View, variable, read, checkConstants } = codec;
  const least = variable?.limit ? 0 : size;
  return defineRecord(codec, offsets, {
    decode(bytes, offset = 0) {
      try {
        const { lease, at, end } = locate(name, bytes, offset, least);
        return read(lease.data, at, checkForReading(codec, lease.data, at, end));
      } catch (error) {
        throw inInput(error, offset);
      }
    },
    view(bytes, offset = 0) {
      try {
        const { lease, at, end } = locate(name, bytes, offset, least);
        const limit = limitOf(codec, lease.data, at, end);
        checkConstants?.(lease.data, at);
        if (variable?.hasChecksums) variable.end(lease.data, at, limit);
        return new View(lease, at, limit);
      } catch (error) {
        throw inInput(error, offset);
      }
    },
    edit(bytes, offset = 0) {
      const { lease, at, end } = locateEditable(name, bytes, offset, least);
      if (variable === undefined) return new codec.Editor(lease, at, at);
      const isBlankSoFar = at + size <= end && isBlank(lease.data, at, size);
      const isNew = isBlankSoFar && hasBlankTail(variable, lease.data, at, end);
      if (isNew) preset(codec, lease.data, at);
      else if (isBlankSoFar) codec.writeConstants?.(lease.data, at);
      const editor = new codec.Editor(lease, at, end);
      const lacksSize = isBlankSoFar && variable.setSize && !fits(codec, lease.data, at, end);
      if (lacksSize || (isNew && variable.hasPresets)) clearTail(editor as Editor & TailEditor);
      limitOf(codec, lease.data, at, end);
      return editor;
    },
    scan: outOfLine((bytes) => {
      const { lease, at, end } = locate(name, bytes, 0, 0);
      return new MeasuredScan(name, at, end, (start) => new View(lease, start, endOf(codec, lease.data, start, end)));
    }),
    editEach() {
      throw new LayoutError("UNSUPPORTED", `editEach needs records of one size, and ${name} has none`);
    },
  });
}

/** Bytes that are no record at all count as blank. */
function hasBlankTail(tail: Tail, data: DataView, at: number, end: number): boolean {
  try {
    return isBlank(data, at, tail.walk(data, at, end, tail.fields.length) - at);
  } catch {
    return true;
  }
}
