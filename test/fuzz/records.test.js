import { inspect } from "node:util";
import fc from "fast-check";
import { expect, test } from "vitest";
import { parseSchema } from "../../dist/generator/load-schema.js";
import { LayoutError } from "../../dist/runtime/records/index.js";
import { generate } from "../support/generate.js";
import { randomSchema, randomValue, standaloneTypes } from "../support/random-schema.js";
import { SCALE, SEED } from "../support/scale.js";

const MARGIN = 16;

const damage = fc.record({
  changes: fc.array(fc.tuple(fc.nat(), fc.oneof(fc.nat(255), fc.constantFrom(0, 1, 0x7f, 0x80, 0xff))), {
    maxLength: 6,
  }),
  growth: fc.oneof(fc.constant(0), fc.integer({ min: -12, max: 12 })),
});

function damaged(bytes, { changes, growth }) {
  const result = new Uint8Array(Math.max(0, bytes.length + growth));
  result.set(bytes.subarray(0, result.length));
  for (const [at, byte] of changes) if (result.length > 0) result[at % result.length] = byte;
  return result;
}

/** The bytes in the middle of a buffer that is otherwise all `filler`. */
function among(bytes, filler) {
  const window = new Uint8Array(bytes.length + 2 * MARGIN).fill(filler).subarray(MARGIN, -MARGIN);
  window.set(bytes);
  return window;
}

function outcome(action) {
  try {
    return { value: action() };
  } catch (error) {
    if (!(error instanceof LayoutError)) throw error;
    return { code: error.code, offset: error.offset };
  }
}

const READS = [
  (type, bytes) => type.decode(bytes),
  (type, bytes) => type.toJSON(type.view(bytes)),
  (type, bytes) => type.encode(type.view(bytes)),
  (type, bytes) => type.bytesOf(type.view(bytes)).length,
  (type, bytes) => inspect(type.view(bytes)),
  (type, bytes) => Array.from(type.scan(bytes), (view) => type.toObject(view)),
];

function checkOffsets(type, bytes) {
  const decoded = outcome(() => type.decode(Buffer.concat([new Uint8Array(3), bytes]), 3));
  if (decoded.code) expect(decoded.offset).toBe(3);
  let end = 0;
  const scanned = outcome(() => {
    for (const view of type.scan(new Uint8Array(bytes))) end = view.$end;
  });
  if (scanned.code) expect(scanned.offset).toBe(end);
}

/** Whatever `decode` gives, `encode` takes, and gives bytes that decode. */
function checkEncodesAgain(type, bytes) {
  const { value } = outcome(() => type.decode(bytes));
  // Malformed UTF-8 reads as U+FFFD, which is longer, so a count may not be able to state the text's new length.
  const isMended = value !== undefined && JSON.stringify(type.toJSON(value)).includes("\ufffd");
  if (isMended && outcome(() => type.encode(value)).code === "OUT_OF_RANGE") return;
  if (value !== undefined) expect(type.decode(type.encode(value)).$type).toBe(value.$type);
}

function checkEdits(type, value, bytes) {
  const window = among(bytes, 0xa5);
  const editor = outcome(() => type.edit(window)).value;
  if (editor === undefined || (value.$type && editor.$type !== value.$type)) return;
  for (const [name, field] of Object.entries(value).reverse()) {
    if (name === "$type") continue;
    const before = window.slice();
    if (outcome(() => (editor[name] = field)).code) expect(window).toEqual(before);
  }
  expect(new Uint8Array(window.buffer)).toEqual(new Uint8Array(among(window, 0xa5).buffer));
}

test(
  "damaged bytes give values or LayoutErrors, and nothing beyond them is read or written",
  async () => {
    const seen = new Set();
    const property = fc.asyncProperty(randomSchema(), fc.integer(), async (text, seed) => {
      const generated = await generate(text);
      const sharesBytes = /"union"|"overlaps"/.test(text);
      for (const model of standaloneTypes(parseSchema(text, "random.yaml"))) {
        const type = generated[model.name];
        for (const [value, harm] of fc.sample(fc.tuple(randomValue(model), damage), { seed, numRuns: 20 })) {
          const bytes = damaged(type.encode(value), harm);
          for (const read of READS) {
            const result = outcome(() => read(type, among(bytes, 0)));
            expect(outcome(() => read(type, among(bytes, 0xff)))).toEqual(result);
            seen.add(result.code ?? result.value.$type ?? "value");
          }
          checkOffsets(type, bytes);
          checkEdits(type, value, bytes);
          if (!sharesBytes) checkEncodesAgain(type, bytes);
        }
      }
    });
    await fc.assert(property, { seed: SEED, numRuns: 25 * SCALE, endOnFailure: true });
    expect([...seen]).toEqual(expect.arrayContaining(["value", "$unknown", "OUT_OF_BOUNDS", "LAYOUT_MISMATCH"]));
  },
  400_000 * SCALE,
);
