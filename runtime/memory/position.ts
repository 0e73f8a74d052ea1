/**
 * A count of bytes or slots that only grows. It is kept as two halves and an index, so that it stays exact past 2^53
 * and moving it allocates nothing.
 */
export class Position {
  /** The count's low 32 bits, signed. */
  low = 0;
  high = 0;
  /** The count modulo the capacity. */
  index = 0;
  readonly capacity: number;

  constructor(capacity: number, count = 0n) {
    this.capacity = capacity;
    this.set(count);
  }

  get count(): bigint {
    return (BigInt(this.high >>> 0) << 32n) | BigInt(this.low >>> 0);
  }

  set(count: bigint): void {
    this.low = Number(BigInt.asIntN(32, count));
    this.high = Number(BigInt.asIntN(32, count >> 32n));
    this.index = Number(count % BigInt(this.capacity));
  }

  /** By at most the capacity. */
  advance(distance: number): void {
    const low = (this.low >>> 0) + distance;
    if (low > 0xffffffff) this.high = (this.high + Math.floor(low / 2 ** 32)) | 0;
    this.low = low | 0;
    const index = this.index + distance;
    this.index = index >= this.capacity ? index - this.capacity : index;
  }

  /** By at most the capacity. */
  retreat(distance: number): void {
    const low = (this.low - distance) | 0;
    if (low >>> 0 > this.low >>> 0) this.high = (this.high - 1) | 0;
    if (distance > 0xffffffff) this.high = (this.high - Math.floor(distance / 2 ** 32)) | 0;
    this.low = low;
    this.index += distance > this.index ? this.capacity - distance : -distance;
  }

  moveTo(other: Position): void {
    this.low = other.low;
    this.high = other.high;
    this.index = other.index;
  }
}
