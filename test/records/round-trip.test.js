import { isDeepStrictEqual } from "node:util";
import fc from "fast-check";
import { expect, test } from "vitest";
import { parseSchema } from "../../dist/generator/load-schema.js";
import { generate } from "../support/generate.js";
import { randomSample, randomSchema, standaloneTypes } from "../support/random-schema.js";
import { SCALE, SEED } from "../support/scale.js";
import { readThrough } from "./support.js";

const DIRT = 0xa5;
/** A record that is half assigned may be longer than it ends up, since zeros can switch a field on. */
const ROOM = 4096;

/** Checks some values of each record and union in some schemas. */
function forRandomValues(options, check) {
  const property = fc.asyncProperty(randomSchema(options), async (text) => {
    const generated = await generate(text);
    for (const model of standaloneTypes(parseSchema(text, "random.yaml"))) {
      for (const { value, bytes } of fc.sample(randomSample(model), { seed: SEED, numRuns: 3 })) {
        check(generated[model.name], value, bytes, model);
      }
    }
  });
  return fc.assert(property, { seed: SEED, numRuns: 15 * SCALE, endOnFailure: true });
}

/** A window of `size` bytes at `offset` in a larger buffer, and a check that nothing around it was written. */
function surrounded(size, offset) {
  const buffer = new Uint8Array(offset + size + 9).fill(DIRT);
  const outside = () => [...buffer.subarray(0, offset), ...buffer.subarray(offset + size)];
  return { window: buffer.subarray(0, offset + size), isClean: () => outside().every((byte) => byte === DIRT) };
}

const withoutOverlays = { packings: ["packed", "c"] };

test("values come back from bytes at offsets 0 and 1 of a larger buffer", () =>
  forRandomValues(withoutOverlays, (type, value, bytes) => {
    expect(type.encode(value)).toEqual(bytes);
    for (const offset of [0, 1]) {
      const { window, isClean } = surrounded(bytes.length, offset);
      expect(type.encodeInto(value, window, offset)).toBe(bytes.length);
      expect(window.subarray(offset)).toEqual(bytes);
      expect(isClean()).toBe(true);
      expect(type.decode(window, offset)).toEqual(value);

      const view = type.view(window, offset);
      expect(readThrough(view, value)).toEqual(value);
      expect(type.toObject(view)).toEqual(value);
      expect(type.encode(view)).toEqual(bytes);
      expect(type.bytesOf(view).toBytes()).toEqual(bytes);
    }
  }));

test("assigning each field through an editor gives the bytes that encode does", () =>
  forRandomValues(withoutOverlays, (type, value, bytes, model) => {
    if (model.kind === "union") return;
    const { window, isClean } = surrounded(bytes.length + ROOM, 1);
    const editor = type.edit(window.fill(0, 1), 1);
    for (const { name, condition } of [...model.fields, ...model.tail]) {
      // An absent field reads as its default, and assigning that would make it present.
      if (!condition || !isDeepStrictEqual(editor[name]?.toBytes?.() ?? editor[name], value[name]))
        editor[name] = value[name];
    }
    for (const { name } of model.fields.flatMap((field) => field.bits)) editor[name] = value[name];
    expect(window.subarray(1, 1 + bytes.length)).toEqual(bytes);
    expect(isClean()).toBe(true);
    expect(readThrough(editor, value)).toEqual(value);
  }));

test("values come back from JSON text", () =>
  forRandomValues(withoutOverlays, (type, value) => {
    const text = JSON.stringify(type.toJSON(value));
    expect(JSON.stringify(type.toJSON(type.view(type.encode(value))))).toBe(text);
    expect(type.fromJSON(type.toJSON(value))).toEqual(value);
    expect(JSON.stringify(type.toJSON(type.fromJSON(JSON.parse(text))))).toBe(text);
  }));

test("the member that was given to a C union comes back", () =>
  forRandomValues({}, (type, value, bytes) => {
    expect(type.encode(value)).toEqual(bytes);
    expect(readThrough(type.view(type.encode(value)), value)).toEqual(value);
  }));
