import { expect, test } from "vitest";
import { bytesForEach } from "../support/allocation.js";
import { generate } from "../support/generate.js";

const { $url } = await generate(`
records:
  Level: { fields: { px: f64, qty: u32 } }
  Side: { fields: { best: Level, levels: "Level[5]" } }
  Book: { fields: { bids: Side, sides: "Side[2]" } }
`);

const setUp = `
  import { Book } from "${$url}";
  const book = Book.edit(new Uint8Array(Book.size));
  let sum = 0;`;

test.for([
  "book.bids.best.qty = n;",
  "book.bids.levels.at(n & 3).qty = n;",
  "sum |= book.bids.levels.at(n & 3).qty;",
  "sum |= book.sides.at(n & 1).levels.at(n & 3).qty;",
])("once compiled, `%s` allocates nothing", async (statement) => {
  expect(await bytesForEach(setUp, statement)).toBeLessThan(1);
});
