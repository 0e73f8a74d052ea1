export const LAST = 0xffffffff;

export const recordAt = (n) => ({ n, qty: (n * 7919) % 1000, text: "x".repeat(n % 29), venue: 7 });

export const isLast = ({ qty }) => qty === LAST;

export const emptyBook = () => ({ count: 0, levels: Array(16).fill(0) });

/** Each level depends on all of its records, and on their order. */
export function apply(book, { n, qty }) {
  book.count++;
  book.levels[n % 16] = (Math.imul(book.levels[n % 16], 31) + n + qty) | 0;
}
