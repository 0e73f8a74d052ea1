import { join } from "node:path";
import { expect, test } from "vitest";
import { loadSchema } from "../../dist/generator/load-schema.js";
import { errorOf, messagesOf, parse, repeat, writeFiles } from "./support.js";

const withField = (field) => `records: { A: { fields: { a: ${field} } } }`;

test.for([
  ["bytes in a file", 4 * 2 ** 20, (n) => `layoutgen: 1\n#`.padEnd(n, "x"), /4 MiB/],
  [
    "fields",
    10_000,
    (n) => `records: { A: { fields: { ${repeat(n, (index) => `f${index}: u8`, ", ")} } } }`,
    /10,?000/,
  ],
  ["bytes in a record", 2 ** 30, (n) => withField(`"bytes[${n}]"`), /1 GiB/],
  ["array dimensions", 32, (n) => withField(`"u8${"[1]".repeat(n)}"`), /32/],
  ["characters in a key", 1024, (n) => `records: { A: { fields: { ${"a".repeat(n)}: u8 } } }`, /1,?024/],
  [
    "nested records",
    32,
    (n) => `records:\n${repeat(n, (index) => `  R${index}: { fields: { a: ${index ? `R${index - 1}` : "u8"} } }`)}`,
    /32/,
  ],
])("the limit on %s is %i", ([, limit, schemaOf, message]) => {
  parse(schemaOf(limit));
  expect(messagesOf(schemaOf(limit + 1))).toEqual([expect.stringMatching(message)]);
});

test("YAML that nests without end is refused", () => {
  expect(messagesOf(`x-a: ${"[".repeat(1_000_000)}`)).toEqual([expect.stringMatching(/32/)]);
});

test("aliases that expand past the limit are refused", () => {
  const text = repeat(12, (n) => `x-${n}: &a${n} [${repeat(10, () => (n ? `*a${n - 1}` : "0"), ", ")}]`);
  expect(messagesOf(text)).toEqual([expect.stringMatching(/a million/)]);
});

test("a file with no end is refused", () => {
  expect(errorOf(() => loadSchema("/dev/zero")).message).toMatch(/4 MiB/);
});

test("imports that go too deep are refused", () => {
  const files = Array.from({ length: 40 }, (_, n) => [`${n}.yaml`, `imports: [${n + 1}.yaml]`]);
  expect(errorOf(() => loadSchema(join(writeFiles(Object.fromEntries(files)), "0.yaml"))).message).toMatch(
    /limit of 32/,
  );
});

test("one run reports every error in a file, in order", () => {
  const { diagnostics } = errorOf(() =>
    parse(`enums:
  Side: { repr: u8, values: { buy: 256 } }
records:
  A: { pakcing: c, fields: { a: u8 } }
  B: { fields: { a: u65 } }
  C: { fields: { a: u32, b: "u8,at=2" } }
topics:
  T: { payload: D, shm_ring: { on_overflow: block } }
  U: { payload: bytes, shm_ring: { on_overflow: wait } }`),
  );
  expect(diagnostics.map(({ line }) => line)).toEqual([2, 4, 5, 6, 8, 9]);
});
