import fc from "fast-check";
import { expect, test } from "vitest";
import { workspace } from "../support/cli.js";
import { rolled, times } from "../support/dice.js";
import { generate } from "../support/generate.js";
import { start } from "../support/processes.js";
import { requireTools } from "../support/tools.js";

const SCALARS = {
  ...Object.fromEntries(
    [8, 16, 32, 64].flatMap((bits) => [
      [`u${bits}`, `uint${bits}_t`],
      [`i${bits}`, `int${bits}_t`],
    ]),
  ),
  u128: "unsigned __int128",
  f32: "float",
  f64: "double",
  bool: "_Bool",
};

const plans = fc.array(
  fc.record({
    isUnion: fc.nat(4).map((n) => n === 0),
    align: fc.constantFrom(undefined, undefined, undefined, 64),
    pack: fc.constantFrom(undefined, undefined, 1, 2, 4, 8),
    fields: fc.array(
      fc.tuple(
        fc.oneof({ weight: 4, arbitrary: fc.constantFrom(...Object.keys(SCALARS)) }, fc.nat()),
        fc.array(fc.integer({ min: 1, max: 3 }), { maxLength: 2 }),
      ),
      { minLength: 1, maxLength: 7 },
    ),
  }),
  { minLength: 8, maxLength: 8 },
);

/** Groups of eight records, in which a number stands for an earlier record of the group. */
const records = fc.sample(plans, { seed: 3, numRuns: 25, unbiased: true }).flatMap((group, groupIndex) =>
  group.map(({ fields, ...options }, index) => ({
    ...options,
    name: `R${groupIndex}_${index}`,
    fields: fields.map(([type, lengths], n) => ({
      name: `f${n}`,
      type: typeof type === "string" ? type : index === 0 ? "u8" : `R${groupIndex}_${type % index}`,
      lengths,
      subscripts: lengths.map((length) => `[${length}]`).join(""),
    })),
  })),
);

function inC({ name, isUnion, align, pack, fields }) {
  const members = fields.map((field) => `${SCALARS[field.type] ?? field.type} ${field.name}${field.subscripts};`);
  const attribute = align ? `__attribute__((aligned(${align})))` : "";
  return `#pragma pack(${pack ?? ""})\ntypedef ${isUnion ? "union" : "struct"} ${attribute} { ${members.join(" ")} } ${name};`;
}

function inRust({ name, isUnion, align, fields }) {
  const members = fields.map(
    (field) => `${field.name}: ${field.lengths.reduceRight((type, length) => `[${type}; ${length}]`, field.type)}`,
  );
  return `#[derive(Clone, Copy)] #[repr(C${align ? `, align(${align})` : ""})] ${isUnion ? "union" : "struct"} ${name} { ${members} }`;
}

/** Each record's size, then its offsets. */
const figures = (size, offset) =>
  records.flatMap(({ name, fields }) => [size(name), ...fields.map((field) => offset(name, field.name))]);

const PROGRAMS = {
  gcc: {
    file: "main.c",
    text: `#include <stddef.h>\n#include <stdint.h>\n#include <stdio.h>\n${records.map(inC).join("\n")}
      size_t all[] = {${figures(
        (name) => `sizeof(${name})`,
        (name, field) => `offsetof(${name}, ${field})`,
      )}};
      int main(void) { for (size_t n = 0; n < sizeof all / sizeof *all; n++) printf("%zu ", all[n]); }`,
  },
  rustc: {
    file: "main.rs",
    // `offset_of!` is newer than Debian's rustc.
    text: `${records.map(inRust).join("\n")}
      macro_rules! offset { ($type:ty, $field:ident) => { unsafe {
        let value = std::mem::MaybeUninit::<$type>::uninit();
        std::ptr::addr_of!((*value.as_ptr()).$field) as usize - value.as_ptr() as usize
      } } }
      fn main() { for n in [${figures(
        (name) => `std::mem::size_of::<${name}>()`,
        (name, field) => `offset!(${name}, ${field})`,
      )}] { print!("{} ", n) } }`
      // Before Rust 1.77, u128 was aligned otherwise than in C.
      .replaceAll("u128", "Wide")
      .concat("#[derive(Clone, Copy)] #[repr(C, align(16))] struct Wide(u128);"),
  },
};

test.for(Object.keys(PROGRAMS))(
  "random records have the sizes and offsets that %s gives",
  async (compiler, context) => {
    requireTools(context, compiler);
    const spell = ({ name, isUnion, align, pack, fields }) => [
      name,
      {
        packing: isUnion ? "union" : "c",
        align,
        // Rust cannot pack a type that is aligned or holds one that is.
        pack: compiler === "gcc" ? pack : undefined,
        fields: Object.fromEntries(fields.map((field) => [field.name, field.type + field.subscripts])),
      },
    ];
    const types = await generate(JSON.stringify({ records: Object.fromEntries(records.map(spell)) }));
    const { file, text } = PROGRAMS[compiler];
    const { folder: cwd, path } = workspace({ [file]: text });
    await start(compiler, ["-o", "main", file], { cwd }).succeeded();
    expect((await start(path("main")).succeeded()).trim().split(" ").map(Number)).toEqual(
      figures(
        (name) => types[name].size,
        (name, field) => types[name].offsets[field],
      ),
    );
  },
);

/** An integer that bit-fields fill, each with a value. A big-endian machine gives out the bits from the top. */
const word = rolled((dice) => {
  const [bits, isBig] = [dice.pick([8, 16, 32, 64]), dice.oneIn(2)];
  const cuts = [...new Set([0, bits, ...times(4, () => dice.between(1, bits))])].sort((one, other) => one - other);
  const members = cuts.slice(1).map((end, index) => {
    const [start, width, signed] = [cuts[index], end - cuts[index], dice.oneIn(2)];
    const range = isBig ? `${bits - end}-${bits - start - 1}` : `${start}-${end - 1}`;
    const isEnum = width >= 2 && width <= 7 && dice.oneIn(2);
    return { name: `b${index}`, width, signed, range, isEnum, value: dice.integer(width, signed) };
  });
  return { bits, isBig, members };
});

function printedInC({ bits, isBig, members }) {
  const declared = members.map(({ name, width, signed }) => `${signed ? "" : "u"}int${bits}_t ${name} : ${width};`);
  const order = `__attribute__((scalar_storage_order("${isBig ? "big" : "little"}-endian")))`;
  const values = members.map(({ value }) => `${BigInt.asUintN(64, value)}ull`);
  return `{ struct ${order} { ${declared.join(" ")} } word = { ${values} }; print(&word, sizeof word); }`;
}

function propertyOf({ width, signed, isEnum, value }) {
  if (width === 1 && !signed && !isEnum) return value === 1n;
  return width > 48 ? value : Number(value);
}

test("random bit ranges have the bytes of gcc's bit-fields, in both byte orders", async (context) => {
  requireTools(context, "gcc");
  const words = fc.sample(word, { seed: 3, numRuns: 100 });
  const text = `#include <stdint.h>\n#include <stdio.h>
    static void print(const void *at, size_t size) {
      while (size--) printf("%02x", *(const unsigned char *)at++);
      puts("");
    }
    int main(void) { ${words.map(printedInC).join("\n")} }`;
  const { folder: cwd, path } = workspace({ "main.c": text });
  await start("gcc", ["-w", "-o", "main", "main.c"], { cwd }).succeeded();
  const printed = (await start(path("main")).succeeded()).split("\n");

  const spell = ({ bits, isBig, members }, index) => {
    const ranges = members.map(({ name, range, signed, isEnum }) => [
      name,
      { range, signed, enum: isEnum ? (signed ? "Signed" : "Unsigned") : undefined },
    ]);
    const fields = { word: { repr: `u${bits}`, bits: Object.fromEntries(ranges) } };
    return [`W${index}`, { endian: isBig ? "big" : "little", fields }];
  };
  const enums = { Signed: { repr: "i8", values: { low: -1 } }, Unsigned: { repr: "u8", values: { high: 3 } } };
  const types = await generate(JSON.stringify({ enums, records: Object.fromEntries(words.map(spell)) }));
  for (const [index, { members }] of words.entries()) {
    const value = Object.fromEntries(members.map((member) => [member.name, propertyOf(member)]));
    expect(types[`W${index}`].decode(Buffer.from(printed[index], "hex"))).toMatchObject(value);
    expect(Buffer.from(types[`W${index}`].encode(value)).toString("hex")).toBe(printed[index]);
  }
});
