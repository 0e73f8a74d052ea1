/** "1 byte", "4,096 bytes". */
export function count(amount: number | bigint, noun: string): string {
  return `${amount.toLocaleString("en-US")} ${noun}${Number(amount) === 1 ? "" : "s"}`;
}

/** "1.5 MiB". */
export const size = (bytes: number): string =>
  bytes < 2 ** 20 ? count(bytes, "byte") : `${(bytes / 2 ** 20).toFixed(1)} MiB`;
