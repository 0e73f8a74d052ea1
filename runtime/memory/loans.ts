import { nextTurn } from "../host/host.js";
import { keepAlive, type Lender } from "../records/borrow.js";
import { addon, type MappingHandle } from "./addon.js";

/** Node frees a few hundred bytes for each loan only when the event loop turns, which a blocking reader's never does. */
const MOST_IN_TURN = 50_000;
let inThisTurn = 0;

/** Lends parts of a writable mapping. A store to a read-only one would end the process. */
export class Loans implements Lender {
  private readonly mapping: MappingHandle;
  private readonly length: number;
  private readonly open = new Set<ArrayBuffer>();

  constructor(mapping: MappingHandle, length: number) {
    this.mapping = mapping;
    this.length = length;
  }

  lend(at: number, length: number, align: number): ArrayBuffer | undefined {
    // The addon trusts its arguments, and these derive from what a peer wrote.
    if (!(at >= 0 && at + length <= this.length) || inThisTurn >= MOST_IN_TURN) return undefined;
    const buffer = addon().partOf(this.mapping, at, length, align);
    if (buffer === undefined) return undefined;
    if (inThisTurn++ === 0) void nextTurn().then(() => (inThisTurn = 0));
    keepAlive(buffer, this.mapping);
    this.open.add(buffer);
    return buffer;
  }

  takeBack(buffer: ArrayBuffer): void {
    this.open.delete(buffer);
    addon().detach(buffer);
  }

  takeAllBack(): void {
    for (const buffer of this.open) this.takeBack(buffer);
  }
}
