import { expect } from "vitest";

export const COUNT = 2000;

/** The schema as it is once its user has found every assumption true. */
export const answered = (yaml) => yaml.replace(/^ *assumed: .*\n/m, "");

/** Reads the ticks that a test's producer writes, and closes the reader. */
export async function expectEveryTick(reader) {
  const ticks = [];
  await reader.subscribe(({ id, price }) => {
    if (ticks.push([id, price]) === COUNT) reader.close();
  });
  expect(ticks).toEqual(Array.from({ length: COUNT }, (_, n) => [n, n / 4]));
}
