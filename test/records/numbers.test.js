import { expect, test } from "vitest";
import { generate } from "../support/generate.js";

const REPRS = {
  i8: Int8Array,
  u16: Uint16Array,
  i32: Int32Array,
  u64: BigUint64Array,
  f32: Float32Array,
  f64: Float64Array,
};
const KINDS = Object.entries(REPRS).flatMap(([repr, Typed]) =>
  (repr === "i8" ? [""] : ["_le", "_be"]).map((order) => [repr + order, Typed]),
);
/** More than the runtime copies by hand. */
const LENGTH = 200;

const records = KINDS.map(
  ([repr]) => `
  Of_${repr}: { fields: { skew: u8, fixed: "${repr}[${LENGTH}]", last: { repr: ${repr}, len_prefix: u16 } } }`,
);
const types = await generate(`
records:${records.join("")}
  Image: { fields: { pixels: "u16[2][3]", odd: { repr: "u24[2]", as: typed }, rows: { repr: "f32[2][2]", as: typed } } }
  Small: { fields: { levels: "u8[3]", gains: "f32[3]" } }
  Named: { fields: { name: { repr: string, len_prefix: u8 }, data: { repr: u8, len_prefix: u8 } } }
`);

const sample = (Typed) =>
  Typed.from({ length: LENGTH }, (_, n) => (Typed === BigUint64Array ? BigInt(n) << 33n : n - 3));

test.for(KINDS)("%s goes to and from typed arrays at any alignment", ([repr, Typed]) => {
  const [type, values] = [types[`Of_${repr}`], sample(Typed)];
  const bytes = type.encode({ skew: 0, fixed: [...values], last: [...values] });
  expect(type.encode({ skew: 0, fixed: values, last: values })).toEqual(bytes);

  const view = type.view(bytes);
  expect([view.fixed.toTypedArray(), view.last.toTypedArray()]).toEqual([values, values]);
  const target = new Typed(LENGTH + 2);
  expect(view.last.copyTo(target, 1)).toBe(LENGTH);
  expect([...target].slice(1, -1)).toEqual([...values]);
  expect(() => view.last.copyTo(target, 3)).toThrow(`needs room for ${LENGTH} numbers, found ${LENGTH - 1}`);
  expect(() => view.last.copyTo(new Uint32Array(999))).toThrow(`must be a ${Typed.name}`);

  const other = types[`Of_${repr.replace(/le|be/, (order) => (order === "le" ? "be" : "le"))}`];
  for (const given of [values, view.fixed, other.view(other.encode(view)).fixed]) {
    const editor = Object.assign(type.edit(new Uint8Array(bytes.length)), { fixed: given, last: given });
    expect(type.bytesOf(editor).toBytes()).toEqual(bytes);
  }
});

test("a typed array of another class is converted, and one that does not fit changes nothing", () => {
  const editor = types.Small.edit(new Uint8Array(types.Small.size));
  Object.assign(editor, { levels: Float64Array.of(1, 2, 255), gains: Int32Array.of(-1, 0, 7) });
  for (const bad of [
    Int8Array.of(0, 0, -1),
    Uint16Array.of(0, 0, 256),
    Float32Array.of(0, 0, 0.5),
    Float64Array.of(0, 0, NaN),
  ]) {
    expect(() => (editor.levels = bad)).toThrow("must be an integer from 0 to 255");
  }
  expect(() => (editor.gains = Float64Array.of(0, 0, 1e39))).toThrow("within the range of an f32");
  expect(() => (editor.gains = new BigInt64Array(3))).toThrow("must be a number");
  expect(() => (editor.gains = new Float32Array(2))).toThrow("must be 3 elements");
  expect(types.Small.toObject(editor)).toEqual({ levels: [1, 2, 255], gains: [-1, 0, 7] });
});

test("rows come one after another, and odd widths are widened", () => {
  const { Image } = types;
  const rows = [Float32Array.of(1, 2), Float32Array.of(3, 4)];
  const image = {
    pixels: [
      [1, 2, 3],
      [4, 5, 6],
    ],
    odd: Uint32Array.of(0xffffff, 1),
    rows,
  };
  expect(Image.decode(Image.encode(image))).toEqual(image);
  expect(Image.view(Image.encode(image)).pixels.toTypedArray()).toEqual(Uint16Array.of(1, 2, 3, 4, 5, 6));
  expect(Image.fromJSON(JSON.parse(JSON.stringify(Image.toJSON(image))))).toEqual(image);
  expect(() => Image.encode({ ...image, odd: Uint32Array.of(0, 2 ** 24) })).toThrow("from 0 to 16777215");
});

test("the last field may be given its own memory, and its old editors expire", () => {
  const bytes = new Uint8Array(16);
  const editor = Object.assign(types.Named.edit(bytes), { name: "a", data: Uint8Array.of(7, 8, 9) });
  const old = editor.data;
  editor.data = Uint8Array.of(4, 5, 6);
  expect(() => old.set(0, 1)).toThrow("expired");
  expect(() => (editor.data = old)).toThrow("expired");
  editor.data = bytes.subarray(2, 4);
  expect(types.Named.toObject(editor)).toEqual({ name: "a", data: [3, 4] });
});
