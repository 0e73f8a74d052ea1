/** "1 byte", "4,096 bytes". */
export function count(amount: number | bigint, noun: string): string {
  return `${amount.toLocaleString("en-US")} ${noun}${Number(amount) === 1 ? "" : "s"}`;
}
