import { cpSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { projectPath, scratchFolder } from "../../support/scratch.js";
import { hex, openReader, readAll } from "./ends.js";
import { overwrite } from "./images.js";

export const vectorFile = (vector, file) => readFileSync(projectPath(`test/vectors/${vector}/${file}`));

export const expectedRecords = (vector) =>
  vectorFile(vector, "expected.jsonl")
    .toString()
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));

/** A copy of a vector's first image. `advance()` writes the second over it. */
export function stageVector(vector) {
  const folder = projectPath(`test/vectors/${vector}`);
  const segmented = readdirSync(folder).includes("before");
  const path = join(scratchFolder(), "ring");
  cpSync(join(folder, segmented ? "before" : "before.bin"), path, { recursive: true });
  function advance() {
    if (!segmented) return overwrite(path, vectorFile(vector, "after.bin"));
    for (const file of readdirSync(path)) overwrite(join(path, file), vectorFile(vector, `after/${file}`));
  }
  return { path, advance };
}

const asExpected = (_key, value) =>
  typeof value === "bigint" ? String(value) : value instanceof Uint8Array ? hex(value) : value;

/** Reads a vector through a topic whose payload is `type` (or bytes), checks the records, and gives the ring's path. */
export async function expectVector(vector, topic, type) {
  const { path, advance } = stageVector(vector);
  const { reader, losses } = await openReader(topic, { path });
  expect(readAll(reader)).toEqual([]);
  advance();
  const records = readAll(reader, (view) => (type ? type.toObject(view) : view.toBytes()));
  expect(JSON.parse(JSON.stringify(records, asExpected))).toEqual(expectedRecords(vector));
  expect(losses).toEqual([]);
  return path;
}
