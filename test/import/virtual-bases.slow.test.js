import { expect, test } from "vitest";
import { Dice, times } from "../support/dice.js";
import { SCALE, SEED } from "../support/scale.js";
import { requireTools } from "../support/tools.js";
import { project } from "./support/samples.js";

const TYPES = ["char", "short", "int", "long", "alignas(16) int"];

/** Each class has fields of its own names, and each of its virtual bases' must be found where the compiler has it. */
function randomClasses(dice, family) {
  const classes = [];
  for (const index of times(7, (index) => index)) {
    const name = `C${family}_${index}`;
    const bases = classes.filter(() => dice.oneIn(3)).map((base) => ({ ...base, isVirtual: !dice.oneIn(4) }));
    const fields = times(dice.pick([0, 1, 1, 2]), (n) => `f${index}_${n}`);
    const body = [
      ...fields.map((field) => `${dice.pick(TYPES)} ${field};`),
      dice.pick(["", "", `${name}() {}`, "virtual void f() {}"]),
    ];
    const list = bases.map((base) => `${base.isVirtual ? "virtual " : ""}${base.name}`).join(", ");
    const own = [...fields, ...bases.filter(({ isVirtual }) => !isVirtual).flatMap((base) => base.own)];
    const shared = new Map(
      bases.flatMap((base) => [...base.shared, ...(base.isVirtual ? [[base.name, base.own]] : [])]),
    );
    const source = `struct ${name} ${list && `: ${list}`} { ${body.join(" ").replace("f()", `f${index}()`)} };`;
    classes.push({ name, own, shared, source });
  }
  return classes.map(({ name, source, own, shared }) => {
    const all = [...own, ...[...shared.values()].flat()];
    return {
      name,
      source,
      fields: all.filter((field) => all.indexOf(field) === all.lastIndexOf(field)),
      hasShared: all.length > own.length,
    };
  });
}

test.for(["g++", "clang++"])("no field of a random hierarchy is anywhere but where %s has it", async (CXX, context) => {
  requireTools(context, CXX);
  const dice = new Dice(SEED);
  const classes = times(30 * SCALE, (family) => randomClasses(dice, family)).flat();
  const print = classes.map(({ name, fields }) => {
    const lines = fields.map((field) => `printf("${name} ${field} %d\\n", int((char *)&it.${field} - (char *)&it));`);
    return `{ ${name} it; ${lines.join(" ")} }`;
  });
  const here = project({
    "all.hpp": classes.map(({ source }) => source).join("\n"),
    "print.cpp": `#include <cstdio>\n#include "all.hpp"\nint main() { ${print.join("\n")} }`,
  });
  await here.exec(CXX, "-w", "print.cpp", "-o", "print");
  const { records } = (await here.imported(["all.hpp"], { CXX })).schema;
  const fieldsOf = new Map(
    records.map(({ name, fields }) => [name, new Map(fields.map((field) => [field.name, field.offset]))]),
  );
  for (const [name, field, offset] of (await here.exec("./print"))
    .trim()
    .split("\n")
    .map((line) => line.split(" "))) {
    const fields = fieldsOf.get(name);
    if (fields.has(field) || !fields.has("virtual_bases"))
      expect(fields.get(field), `${name}.${field}`).toBe(Number(offset));
  }
  const withShared = classes.filter(({ hasShared }) => hasShared);
  expect(
    withShared.filter(({ name }) => !fieldsOf.get(name).has("virtual_bases")).length / withShared.length,
  ).toBeGreaterThan(0.5);
});
