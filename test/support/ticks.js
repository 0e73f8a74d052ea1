const SYMBOLS = ["AAPL", "MSFT", "BRK.B", "NVDA", "ABCDEFGH"];

/** Bytes that a tick takes in a ForeignRing: its length, its 32 bytes and padding. */
export const TICK_STRIDE = 40;

/** Tick `n` as the ticks peers write and expect it. Every field follows from `n`, so that a torn tick shows. */
export const tickAt = (n) => ({
  id: BigInt(n),
  price: 100 + (n % 1000) / 4,
  qty: Math.imul(n, 2654435761) >>> 0,
  side: n % 2,
  symbol: SYMBOLS[n % SYMBOLS.length],
});

/** Whether a view or object is exactly tick `n`. */
export function isTick(tick, n) {
  const { id, price, qty, side, symbol } = tickAt(n);
  return tick.id === id && tick.price === price && tick.qty === qty && tick.side === side && tick.symbol === symbol;
}
