// A field that a writer leaves alone holds its default, or else its null, as it does in TypeScript.
import { expect, test } from "vitest";
import { scratchRing } from "../support/scratch.js";
import { requireTools } from "../support/tools.js";
import { generated, WARNINGS } from "./support/toolchains.js";

const FILES = {
  "quotes.yaml": `
    records:
      Quote: { packing: c, fields: { id: u8, hops: { repr: u8, default: 64 }, price: { repr: i16, null_value: max } } }
    topics: { Quotes: { payload: Quote, shm_ring: { on_overflow: block } } }`,
  "main.c": `#include "quotes.h"
    int main(int argc, char **argv) {
      const layoutgen_options options = {.name = argv[argc - 1]};
      quotes_Quotes_writer writer;
      quotes_Quotes_reader reader;
      quotes_Quote *slot;
      if (quotes_Quotes_open_writer(&writer, &options) || quotes_Quotes_open_reader(&reader, &options)) return 1;
      if (quotes_Quotes_claim(&writer, &slot)) return 1;
      slot->id = 1;
      if (quotes_Quotes_commit(&writer) || quotes_Quotes_try_claim(&writer, &slot)) return 1;
      slot->id = 2;
      if (quotes_Quotes_commit(&writer)) return 1;
      for (const quotes_Quote *quote; quotes_Quotes_poll(&reader, &quote) == LAYOUTGEN_OK;) {
        printf("%d %d %d\\n", quote->id, quote->hops, quote->price);
      }
    }`,
  "main.rs": `mod quotes;
    use quotes::*;
    fn main() -> records::Result<()> {
      let options = ring::Options { name: std::env::args().nth(1), ..Default::default() };
      let (mut writer, mut reader) = (Quotes::open_writer(&options)?, Quotes::open_reader(&options)?);
      writer.write(|quote| quote.id = 1)?;
      writer.try_write(|quote| quote.id = 2)?;
      while let Some(quote) = reader.poll()? {
        println!("{} {} {}", quote.id, quote.hops, quote.price);
      }
      Ok(())
    }`,
};

test.for([
  ["gcc", "-pthread", ...WARNINGS, "main.c"],
  ["rustc", "--edition=2021", "main.rs"],
])("%s: a record that is written in place starts from its defaults and nulls", async (command, context) => {
  requireTools(context, command[0]);
  const { exec } = await generated(["quotes.yaml"], FILES);
  await exec(...command, "-o", "main");
  expect(await exec("./main", scratchRing().name)).toBe("1 64 32767\n2 64 32767\n");
});
