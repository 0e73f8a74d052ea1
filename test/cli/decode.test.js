import { once } from "node:events";
import { decode } from "layoutgen/tools";
import { expect, test } from "vitest";
import { expectNoControls, hostileText, parseLines, workspace } from "../support/cli.js";
import { all } from "../tools/support.js";

const schema = `
records:
  Sample: { fields: { id: u64, level: f32 } }
  Note: { fields: { text: { repr: string, len_prefix: u32 } } }
  Page: { size: 65536, fields: { n: u8 } }`;

function sample(id, level) {
  const bytes = Buffer.alloc(12);
  bytes.writeBigUInt64LE(id);
  bytes.writeFloatLE(level, 8);
  return bytes;
}

function note(text) {
  const length = Buffer.alloc(4);
  length.writeUInt32LE(Buffer.byteLength(text));
  return Buffer.concat([length, Buffer.from(text)]);
}

const samples = Buffer.concat([sample(2n ** 53n + 1n, 1.5), sample(2n, NaN), sample(3n, -Infinity)]);
const expected = [
  { id: "9007199254740993", level: 1.5 },
  { id: "2", level: "NaN" },
  { id: "3", level: "-Infinity" },
];

test.for(["data", "-"])("prints the records of %s, from --offset up to --limit", async (file) => {
  const cli = workspace({ "s.yaml": schema, data: samples });
  const input = file === "-" ? Array.from(samples, (byte) => Buffer.of(byte)) : cli.path(file);
  expect(await all(decode(input, { schema: cli.path("s.yaml"), type: "Sample" }))).toEqual(expected);
  const call = ["decode", "s.yaml", "Sample", file, "--offset", "0xc", "--limit", 1];
  expect(parseLines(await cli.run(call, { input: samples }))).toEqual([expected[1]]);
});

test("variable records may straddle reads, and their text cannot drive the terminal", async () => {
  const texts = ["", "é".repeat(100_000), hostileText, ...Array.from({ length: 500 }, (_, n) => "x".repeat(n))];
  const cli = workspace({ "s.yaml": schema, data: Buffer.concat(texts.map(note)) });
  const output = await cli.run(["decode", "s.yaml", "Note", "data"]);
  expect(parseLines(output).map(({ text }) => text)).toEqual(texts);
  expectNoControls(output);
});

test("a file that ends inside a record gives the whole ones, then says where", async () => {
  const cli = workspace({ "s.yaml": schema, data: samples.subarray(0, 30) });
  const { code, stdout, stderr } = await cli.start(["decode", "s.yaml", "Sample", "data"]).exited;
  expect([code, parseLines(stdout)]).toEqual([1, expected.slice(0, 2)]);
  expect(stderr).toMatch(/^error: .*\b24\b.*\n$/);
});

test("memory does not grow with the input", async () => {
  const decoder = workspace({ "s.yaml": schema }).start(["decode", "s.yaml", "Page", "-"]);
  const megabyte = Buffer.alloc(2 ** 20);
  const peaks = [];
  for (const megabytes of [200, 800]) {
    for (let n = 0; n < megabytes; n++)
      if (!decoder.child.stdin.write(megabyte)) await once(decoder.child.stdin, "drain");
    peaks.push(decoder.peakMegabytes());
  }
  decoder.child.stdin.end();
  expect(parseLines(await decoder.succeeded())).toHaveLength(16_000);
  expect(peaks[1] - peaks[0]).toBeLessThan(100);
});
