// Judges a trace by the C11 model, as if each end were a thread: it finds what a processor would be free to reorder.
import { listener } from "./traced-memory.js";

/** Every byte of every payload. No cursor, length or stamp gets as far as to have one. */
export const PAYLOAD_BYTE = 0xa5;

class End {
  time = 0;
  /** How much of its past a plain store releases. */
  fencedAt = 0;
  /** How much of the other's past it has acquired, and how much it will have after a fence. */
  acquired = 0;
  seen = 0;
  /** Of a reader that nothing waits for: what its last copy still needs. */
  copyNeeds = undefined;
}

export class Judge {
  faults = new Set();
  payloadLoads = 0;
  writer = new End();
  reader = new End();
  /** For each byte, its last store, and when the reader last loaded it as payload. */
  #stores = new Map();
  #readAt = new Map();
  #end = this.writer;

  /** `bytes` is an untraced view of the memory. A reader that `rechecks` may be overwritten. */
  constructor(bytes, { rechecks }) {
    this.rechecks = rechecks;
    const each = (act) => (access) => {
      this.#end.time++;
      const isPayload = bytes.subarray(access.at, access.at + access.size).every((byte) => byte === PAYLOAD_BYTE);
      for (let at = access.at; at < access.at + access.size; at++) act.call(this, at, { ...access, isPayload });
    };
    Object.assign(listener, { load: each(this.#load), store: each(this.#store), fence: () => this.#fence() });
  }

  async as(end, act) {
    this.#end = end;
    const result = await act();
    if (end.copyNeeds) this.faults.add("a copy was trusted with no recheck");
    return result;
  }

  #fence() {
    const end = this.#end;
    end.fencedAt = end.time;
    end.acquired = Math.max(end.acquired, end.seen);
    if (end.copyNeeds) end.copyNeeds = "recheck";
  }

  #load(at, { isOrdered, isWord, isPayload }) {
    const [end, store] = [this.#end, this.#stores.get(at)];
    if (store === undefined || store.end === end) return;
    if (isPayload && end === this.reader) {
      this.payloadLoads++;
      if (store.time > end.acquired) this.faults.add("a payload was loaded before it was acquired");
      if (this.rechecks) end.copyNeeds = "fence";
      return void this.#readAt.set(at, end.time);
    }
    if (isWord && end.copyNeeds === "fence") this.faults.add("a copy was rechecked with no fence after it");
    if (isWord) end.copyNeeds = undefined;
    end.seen = Math.max(end.seen, store.released);
    if (isOrdered) end.acquired = Math.max(end.acquired, store.released);
  }

  #store(at, { isOrdered, isPayload }) {
    const end = this.#end;
    if (end === this.writer && !this.rechecks && this.#readAt.get(at) > end.acquired) {
      this.faults.add("a payload was overwritten before the reader had released it");
    }
    // A recheck can show that a payload is being overwritten only if the claim to it is seen first.
    if (isPayload && this.rechecks && end.claimedAt > end.fencedAt) this.faults.add("a payload could pass its claim");
    if (isOrdered) end.claimedAt = end.time;
    this.#stores.set(at, { end, time: end.time, released: isOrdered ? end.time : end.fencedAt });
  }
}
