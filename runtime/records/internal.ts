// What generated code calls. It promises nothing from one release to the next.
export { type Around, givenNumber, refuseAlone, shifted } from "./around.js";
export {
  type ArrayEditor,
  type ArrayInput,
  arrayLength,
  ArrayView,
  elementsOf,
  type ListView,
  resume,
  itself,
  seek,
} from "./array-view.js";
export { atomic } from "./atomics/locate.js";
export { acquire, isLive, latch, release } from "./atomics/memory.js";
export { AtomicParts } from "./atomics/parts.js";
export { getBigBits, getBits, setBigBits, setBits, toSigned } from "./bits.js";
export { endsBefore, shortBlock, storeTruncated, zeroExtended } from "./blocks.js";
export { BytesEditor } from "./bytes-editor.js";
export { BytesView } from "./bytes-view.js";
export { checkChecksum, crc16Ccitt, crc32, crc32c } from "./checksums.js";
export type { RecordCodec, RecordShape, Tail } from "./codec.js";
export {
  bitsOf,
  capped,
  checkAbsent,
  checkRange,
  derive,
  exactCount,
  holds,
  instead,
  type Omitting,
  paddedCount,
  refusePresence,
  solve,
  toFlag,
  isMended,
} from "./derived.js";
export { defineFlatRecord } from "./flat-record.js";
export { forward, forwardedSize } from "./forward.js";
export { fromFloat, getFloat16, setFloat16, toFloat } from "./fractions.js";
export { spent, weigh, weighNext } from "./heap.js";
export type { FlatInPlace, InPlace, SizedInPlace } from "./in-place.js";
export {
  getBigInteger,
  getSafeInt64,
  getSafeInteger,
  getSafeUint64,
  setBigInteger,
  setHalves,
  setSafeInt64,
  setSafeUint64,
  setWide,
} from "./integers.js";
export type { NullableJsonObject } from "./json.js";
export { arrayJson, decimalJson, enumJson, unionJson } from "./json-forms.js";
export { Lease, NO_LEASE, privateLease } from "./lease.js";
export { inherit, type Step } from "./lent.js";
export { type Bytes, bytesLength, setBytes } from "./locate.js";
export { checkUnmarked, countUntil, endWithMark, isAtMark, type Mark, setMark } from "./marks.js";
export { fill, getBytes, stage, zero, zeroUpTo } from "./memory.js";
export {
  getNumbers,
  isCopied,
  NumberArray,
  type Numbers,
  type NumbersEditor,
  numbersOf,
  type NumbersView,
  setNumbers,
} from "./numbers.js";
export { keepOutOfLine, outOfLine } from "./out-of-line.js";
export { writeMembers, writeOverlay } from "./overlay.js";
export { codecOf, defineHeader, type Header, type RecordType } from "./record.js";
export { type Method, RecordView, unlessInherited } from "./record-view.js";
export {
  checkAgrees,
  checkFloat32,
  checkLength,
  checkObject,
  checkOtherKey,
  checkSameSize,
  refuseConstant,
  refuseIndex,
  refuseInteger,
  refuseShort,
  refuseType,
} from "./refusals.js";
export { checkRelease } from "./release.js";
export { FlatScan } from "./scan.js";
export { aligned, orNull, paddedEnd, refuseCount, refuseEmpty, restCount, statedSize } from "./tail.js";
export {
  blankBytes,
  checkWhole,
  clearTail,
  editField,
  editFixedPart,
  editLastField,
  isApart,
  pinned,
  reseal,
} from "./tail-edit.js";
export {
  getPaddedText,
  getText,
  getTwoWordText,
  holdsText,
  setChar,
  setPaddedText,
  setText,
  setTwoWordText,
  terminatedCount,
  textLength,
} from "./text.js";
export {
  type Case,
  type CaseInput,
  defineHeaderUnion,
  defineUnion,
  type HeaderUnionType,
  type UnionType,
} from "./union.js";
export { UnionCodec } from "./union-codec.js";
export { type Tag, type Unknown, type UnknownInput, UnknownView } from "./unknown-case.js";
export { defineVariableRecord } from "./variable-record.js";
export {
  getBigVarint,
  getVarint,
  putVarint,
  readBigVarint,
  readVarint,
  setVarint,
  varintBytes,
  varintEnd,
  varintSize,
} from "./varints.js";
