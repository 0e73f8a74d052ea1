import fc from "fast-check";
import { expect, test } from "vitest";
import { BytesBuilder, BytesEditor, BytesView } from "../../dist/runtime/records/index.js";
import { generate } from "../support/generate.js";
import { hex, layoutError } from "../rings/support/ends.js";

const { Pair, Note } = await generate(`
records:
  Pair: { fields: { a: u8, b: u16 } }
  Note: { fields: { text: { repr: string, len_prefix: u8 } } }
`);

const KINDS = Object.keys(Buffer.prototype).flatMap(
  (name) => /^read((?:Big)?U?Int\d+.*|(?:Float|Double).E)$/.exec(name)?.[1] ?? [],
);

test.for(KINDS)("%s is read, written and appended as Buffer does it", (kind) => {
  const property = fc.property(fc.uint8Array({ minLength: 9, maxLength: 9 }), (bytes) => {
    const value = Buffer.from(bytes)[`read${kind}`](1);
    fc.pre(!Number.isNaN(value));
    const [expected, written, builder] = [Buffer.alloc(9), new Uint8Array(9), new BytesBuilder()];
    const end = expected[`write${kind}`](value, 1);
    expect(new BytesView(bytes)[`read${kind}`](1)).toBe(value);
    new BytesEditor(written)[`write${kind}`](value, 1);
    expect(hex(written)).toBe(hex(expected));
    builder[`append${kind}`](value);
    expect(hex(builder)).toBe(expected.toString("hex", 1, end));
    expect(() => new BytesView(bytes.subarray(0, end - 1))[`read${kind}`](1)).toThrow(layoutError("OUT_OF_BOUNDS"));
  });
  fc.assert(property, { seed: 3, numRuns: 20 });
});

test("a builder grows, and a window of its view is bounded", () => {
  const builder = new BytesBuilder();
  for (let n = 0; n < 1000; n++) builder.appendString("aé");
  expect(builder.view().toString()).toBe("aé".repeat(1000));
  const window = builder.view().subarray(1, 3);
  expect(window.toString()).toBe("é");
  expect(() => window.readUInt8(2)).toThrow(layoutError("OUT_OF_BOUNDS"));
});

test("editEach and scan go through records that lie back to back", () => {
  const bytes = new Uint8Array(3 * Pair.size);
  let n = 0;
  for (const pair of Pair.editEach(bytes)) Object.assign(pair, { a: ++n, b: 256 * n });
  expect(hex(bytes)).toBe("010001020002030003");
  expect(Array.from(Pair.scan(bytes), ({ b }) => b)).toEqual([256, 512, 768]);
  expect(Array.from(Note.scan(Buffer.from("\x01a\x00\x02bc")), ({ text }) => text)).toEqual(["a", "", "bc"]);
});

test("scan does not pass over a last record that is cut short", () => {
  expect(() => [...Pair.scan(new Uint8Array(4))]).toThrow(layoutError("OUT_OF_BOUNDS"));
  expect(() => [...Note.scan(Buffer.from("\x01a\x02b"))]).toThrow(layoutError("OUT_OF_BOUNDS"));
});
