import { writeFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { importSchema } from "../../dist/generator/import/import-schema.js";
import { randomC } from "../import/support/random-c.js";
import { project } from "../import/support/samples.js";
import { SCALE, SEED } from "../support/scale.js";
import { requireTools } from "../support/tools.js";

const DAMAGE = fc.array(
  fc.record({
    at: fc.nat(),
    bytes: fc.oneof(fc.uint8Array({ minLength: 1, maxLength: 2 }), fc.constantFrom([0], [1], [0xff, 0xff, 0xff, 0xff])),
  }),
  { minLength: 1, maxLength: 4 },
);

const CLASSES = `namespace n { template <class T> struct Base { T value[2]; virtual ~Base() {} };
  enum class Kind : char { a = 'a' }; class Tick : Base<long> { Kind kind; int Tick::*member; } tick; }`;
const RUST = `#![no_std] pub enum Order { Add { id: u64 }, Cancel(Option<core::num::NonZeroU8>) }
  #[no_mangle] pub static ORDERS: [(Order, u8); 1] = [(Order::Add { id: 1 }, 2)];`;

test.for([
  "gcc -w -gdwarf-2 -c samples.c -o whole",
  "clang -w -gdwarf-5 -c samples.c -o whole",
  "g++ -gdwarf-4 -fdebug-types-section -c classes.cpp -o whole",
  "rustc -g --crate-type=lib --emit=obj order.rs -o whole",
])("damage to what %s builds gives a schema or a named error", async (command, context) => {
  requireTools(context, command.split(" ")[0]);
  const here = project({ ...randomC(7, 2).files, "classes.cpp": CLASSES, "order.rs": RUST });
  await here.exec(...command.split(" "));
  const whole = here.read("whole");
  const outcomes = new Set();
  const property = fc.asyncProperty(DAMAGE, fc.nat(19), async (damage, cut) => {
    const bytes = Buffer.from(whole);
    for (const { at, bytes: patch } of damage) Buffer.from(patch).copy(bytes, at % bytes.length);
    writeFileSync(here.path("damaged"), cut === 0 ? bytes.subarray(0, damage[0].at % bytes.length) : bytes);
    try {
      await importSchema(here.path("damaged"));
      outcomes.add("a schema");
    } catch (error) {
      if (error.name !== "ImportError") throw error;
      outcomes.add(error.message.replace(/\d+/g, ""));
    }
  });
  await fc.assert(property, { seed: SEED, numRuns: 150 * SCALE, unbiased: true });
  expect(outcomes).toContain("a schema");
  expect(outcomes.size).toBeGreaterThan(4);
});
