// What generated code calls. Users commit that code, so nothing here may be removed or change its meaning.
export { type ArrayEditor, type ArrayInput, ArrayView, elementsOf } from "./array-view.js";
export { BytesEditor } from "./bytes-editor.js";
export { BytesView } from "./bytes-view.js";
export type { RecordCodec, RecordShape } from "./codec.js";
export type { InPlace, SizedInPlace } from "./in-place.js";
export { getBigInteger, getSafeInteger, setBigInteger, toBigInteger } from "./integers.js";
export { Lease } from "./lease.js";
export { type Bytes, bytesLength, setBytes } from "./locate.js";
export { fits, measure } from "./measure.js";
export { fill, getBytes, stage } from "./memory.js";
export { writeOverlay } from "./overlay.js";
export { defineHeader, defineRecord, type RecordType } from "./record.js";
export { RecordView, unlessInherited } from "./record-view.js";
export {
  checkAgrees,
  checkFloat32,
  checkLength,
  checkObject,
  refuseConstant,
  refuseIndex,
  refuseInteger,
  refuseType,
} from "./refusals.js";
export { Scan } from "./scan.js";
export { charCode, getPaddedText, getText, setPaddedText, setText, textLength } from "./text.js";
export {
  type Case,
  type CaseInput,
  defineHeaderUnion,
  defineUnion,
  type HeaderUnionType,
  type UnionType,
} from "./union.js";
export { type Tag, type Unknown, type UnknownInput, UnknownView } from "./unknown-case.js";
export { VariableFields } from "./variable-fields.js";
export { assignArray, assignBytes, assignCount, assignText } from "./variable-setters.js";
