import type { TradesReader } from "../../generated/examples/backtest.js";

/** The average price of all that was traded, once the feed has finished. */
export async function averagePrice(reader: TradesReader): Promise<number> {
  let value = 0;
  let volume = 0;
  await reader.subscribe(({ price, qty }) => {
    value += price * qty;
    volume += qty;
  });
  return value / volume;
}
