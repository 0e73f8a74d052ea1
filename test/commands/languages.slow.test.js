import { expect, test } from "vitest";
import { project } from "../import/support/samples.js";
import { generated, SANITIZERS, WARNINGS } from "../languages/support/toolchains.js";
import { generate } from "../support/generate.js";
import { requireTools } from "../support/tools.js";

const SOURCES = {
  gcc: [
    "box.c",
    `enum mode { idle, busy };
    struct box { _Atomic unsigned ready; _Atomic enum mode mode; _Atomic unsigned char flags[2]; unsigned plain; };`,
  ],
  "g++": [
    "box.cpp",
    `#include <array>
    #include <atomic>
    enum class Mode { idle, busy };
    struct box { std::atomic<unsigned> ready; std::atomic<Mode> mode; std::array<std::atomic<bool>, 2> flags; unsigned plain; };`,
  ],
  rustc: [
    "box.rs",
    `use std::sync::atomic::*;
    #[repr(C)] pub struct Mail { ready: AtomicU32, mode: AtomicI32, flags: [AtomicU8; 2], plain: u32 }`,
  ],
};

test.for(Object.keys(SOURCES))("import marks the atomics that %s compiles, and nothing else", async (tool, context) => {
  requireTools(context, tool);
  const [file, source] = SOURCES[tool];
  const name = tool === "rustc" ? "Mail" : "box";
  const type = (await project({ [file]: source }).load([file, "--type", name, "--strict"]))[name];
  expect(() => type.atomic(new Uint8Array(type.size), "plain")).toThrow(/it has ready, mode, flags\[0]$/);
});

const SCHEMA = `
enums: { Mode: { repr: u8, values: { idle: 0, busy: 7 } } }
records:
  Mail:
    packing: c
    fields:
      ready: { repr: u32, atomic: true }
      wire: { repr: i16_be, atomic: true }
      mode: { repr: Mode, atomic: true }
      on: { repr: bool, atomic: true }
      gain: { repr: f64, atomic: true }
      grid: { repr: "u64[2][2]", atomic: true }
`;

const C = `#include <stdio.h>
#include "mail.h"
int main(void) {
  mail_Mail mail;
  memset(&mail, 0, sizeof mail);
  mail_Mail_store_ready(&mail, 9);
  mail_Mail_store_wire(&mail, -300);
  mail_Mail_store_mode(&mail, 7);
  mail_Mail_store_on(&mail, true);
  mail_Mail_store_gain(&mail, 1.5);
  mail_Mail_store_grid(&mail, 1, 0, UINT64_MAX);
  for (size_t at = 0; at < sizeof mail; at++) printf("%02x", ((uint8_t *)&mail)[at]);
  return !(mail_Mail_load_ready(&mail) == 9 && mail_Mail_load_wire(&mail) == -300 && mail_Mail_load_on(&mail) &&
           mail_Mail_load_gain(&mail) == 1.5 && mail_Mail_load_grid(&mail, 1, 0) == UINT64_MAX);
}`;

const RUST = `mod mail;
use mail::{records::{self, Plain}, Mail, Mode};
fn main() {
    let mut mail = Mail::default();
    unsafe {
        Mail::store_ready(&mut mail, 9);
        Mail::store_wire(&mut mail, records::Be::new(-300));
        Mail::store_mode(&mut mail, Mode { value: 7 });
        Mail::store_on(&mut mail, records::Bool::new(true));
        Mail::store_gain(&mut mail, 1.5);
        Mail::store_grid(&mut mail, 1, 0, u64::MAX);
        assert_eq!((Mail::load_ready(&mail), Mail::load_wire(&mail).get()), (9, -300));
        assert_eq!((Mail::load_gain(&mail), Mail::load_grid(&mail, 1, 0)), (1.5, u64::MAX));
    }
    mail.as_bytes().iter().for_each(|byte| print!("{byte:02x}"));
}`;

test("C and Rust store atomic fields where Node loads them", async (context) => {
  requireTools(context, "gcc", "g++", "rustc");
  const { Mail } = await generate(SCHEMA);
  const { exec } = await generated(["mail.yaml"], { "mail.yaml": SCHEMA, "main.c": C, "main.rs": RUST });
  await exec("gcc", "-std=c11", "-O2", ...WARNINGS, ...SANITIZERS, "-o", "c", "main.c");
  await exec("g++", "-fsyntax-only", ...WARNINGS, "-x", "c++", "main.c");
  await exec("rustc", "--edition=2021", "-Dwarnings", "-o", "rust", "main.rs");
  const grid = [
    [0n, 0n],
    [2n ** 64n - 1n, 0n],
  ];
  for (const program of ["./c", "./rust"]) {
    const found = Mail.decode(Buffer.from(await exec(program), "hex"));
    expect(found, program).toEqual({ ready: 9, wire: -300, mode: 7, on: true, gain: 1.5, grid });
  }
});
