import { execFileSync } from "node:child_process";
import { statSync } from "node:fs";
import { join } from "node:path";
import { buildFolder, projectPath, run, script } from "../support/processes.js";
import type { Suite } from "../support/suite.js";

const SIZE = 100e6;

/** Links copies of one unit, so that almost the whole file is the entries that an import must pass over. */
function largeBinary(): string {
  const [object, library] = [join(buildFolder, "unit.o"), join(buildFolder, "large.so")];
  const link = (copies: number): number => {
    execFileSync("g++", ["-shared", "-o", library, ...Array<string>(copies).fill(object)]);
    return statSync(library).size;
  };
  execFileSync("g++", ["-g", "-fPIC", "-c", "-o", object, projectPath("bench/import/unit.cpp")]);
  const perCopy = link(2) - link(1);
  link(Math.ceil(SIZE / perCopy));
  return library;
}

export function importing(): Suite {
  const library = largeBinary();
  const importWith = (...args: string[]) => run(script("generator/timed-cli", "import", library, ...args));
  const code = ["--ring", "ring", "--push", "push(ring, &record)", "--pop", "pop(ring, &record)"];
  const observe = (slots: number) =>
    run(script("generator/timed-cli", "import", projectPath("bench/import/ring.h"), ...code, "--", `-DSLOTS=${slots}`));
  return {
    contenders: {
      one: () => importWith("--type", "feed::Ring"),
      all: () => importWith(),
      small: () => observe(2 ** 10),
      large: () => observe(2 ** 20),
    },
    rows: [
      { label: "one type from a binary of 100 MB", contender: "one", figure: "seconds", unit: "s", atMost: 10 },
      { label: "its memory", contender: "one", figure: "megabytes", unit: "MB", atMost: 1000 },
      { label: "all of its own types", contender: "all", figure: "seconds", unit: "s", atMost: 10 },
      { label: "their memory", contender: "all", figure: "megabytes", unit: "MB", atMost: 1000 },
      { label: "observing a ring of 1,024 slots", contender: "small", figure: "seconds", unit: "s", atMost: 5 },
      { label: "one of a million", contender: "large", figure: "seconds", unit: "s", atMost: 15 },
    ],
  };
}
