import { expect, test } from "vitest";
import { bytesForEach } from "../support/allocation.js";
import { generate } from "../support/generate.js";

const { $url } = await generate(`
records:
  Level: { fields: { px: f64, qty: u32 } }
  Side: { fields: { best: Level, levels: "Level[5]" } }
  Book: { fields: { bids: Side, sides: "Side[2]" } }
  Leg: { fields: { px: f64, qty: u32 } }
  Order: { fields: { block: u8, legs: { repr: Leg, len_prefix: u8, block_length: block } } }
  Group: { fields: { fills: { repr: Level, len_prefix: u8 } } }
  Depth: { fields: { groups: { repr: Group, len_prefix: u8 } } }
`);

const setUp = `
  import { Book, Depth, Order } from "${$url}";
  const book = Book.edit(new Uint8Array(Book.size));
  const fills = [1, 2, 3].map((qty) => ({ px: 1, qty }));
  const order = Order.view(Order.encode({ legs: fills }));
  const { groups } = Depth.view(Depth.encode({ groups: [{ fills }, { fills }] }));
  let sum = 0;`;

test.for([
  "book.bids.best.qty = n;",
  "book.bids.levels.at(n & 3).qty = n;",
  "sum |= book.bids.levels.at(n & 3).qty;",
  "sum |= book.sides.at(n & 1).levels.at(n & 3).qty;",
  "for (const level of book.bids.levels) sum |= level.qty;",
  "for (const { levels } of book.sides) for (const level of levels) sum |= level.qty;",
  "for (const leg of order.legs) sum |= leg.qty;",
  "for (const { fills } of groups) for (const fill of fills) sum |= fill.qty;",
])("once compiled, `%s` allocates nothing", async (statement) => {
  expect(await bytesForEach(setUp, statement)).toBeLessThan(1);
});
