// A sample is a value that a compiler lays out in an object file between two marks, so any target can be tested.
import { readFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { expect } from "vitest";
import { importSchema } from "../../../dist/generator/import/import-schema.js";
import { workspace } from "../../support/cli.js";
import { generate } from "../../support/generate.js";
import { start } from "../../support/processes.js";

/** The first mark has this size, which is as large as any alignment in a sample. */
export const MARK_SIZE = 128;
export const END_MARK = "@@ends@@";
export const markOf = (name) => `@@${name}@@`;

export function bytesOf(object, name) {
  const start = object.indexOf(markOf(name)) + MARK_SIZE;
  expect(start).toBeGreaterThan(MARK_SIZE);
  return object.subarray(start, object.indexOf(END_MARK, start));
}

const WORDS = "ring payload published consumed claimed stamp data push pop init size topic name prefix".split(" ");
const OPTIONS = {
  ...Object.fromEntries(WORDS.map((key) => [key, { type: "string" }])),
  type: { type: "string", multiple: true },
  bytes: { type: "string", multiple: true },
  strict: { type: "boolean" },
  add: { type: "boolean" },
  output: { type: "string", short: "o" },
};

/** As the command would with these arguments, but in this process, since starting one costs more than most imports. */
async function importIn(folder, args, env = {}) {
  const { values, positionals } = parseArgs({ args, options: OPTIONS, allowPositionals: true });
  const [{ type: types, size, ...options }, [file, ...flags]] = [values, positionals];
  const before = { folder: process.cwd(), env: process.env };
  process.chdir(folder);
  process.env = { ...process.env, ...env };
  try {
    return await importSchema(file, { ...options, types, flags, size: size && Number(size) });
  } finally {
    process.chdir(before.folder);
    process.env = before.env;
  }
}

/** A workspace in which compilers can be run, and files imported. */
export function project(files) {
  const cli = workspace(files);
  return {
    ...cli,
    exec: (command, ...args) => start(command, args, { cwd: cli.folder }).succeeded(),
    read: (file) => readFileSync(cli.path(file)),
    /** Gives the YAML. `env` is added to the environment. */
    import: async (args, env) => (await importIn(cli.folder, args, env)).yaml,
    /** Gives all that `importSchema` does. */
    imported: (args, env) => importIn(cli.folder, args, env),
    /** Gives the exports that are generated from what is imported. */
    async load(args, env) {
      return generate(await this.import(args, env));
    },
  };
}

function follow(value, step) {
  if (typeof step === "string") return value[step];
  return value.readUInt8 ? value.readUInt8(step) : value.at(step);
}

/** `leaves` are `[path, value]`. An integer is a `bigint`, whatever type its property has. */
export function expectSamples(module, object, samples) {
  for (const { name, source, leaves } of samples) {
    const bytes = bytesOf(object, name);
    expect(module[name].size, source).toBe(bytes.length);
    for (const record of [module[name].view(bytes), module[name].decode(bytes)]) {
      const found = leaves.map(([path, value]) => {
        const read = path.reduce(follow, record);
        return [path, typeof value === "bigint" ? BigInt(read) : read];
      });
      expect(found, source).toEqual(leaves);
    }
  }
}
