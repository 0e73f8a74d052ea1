import fc from "fast-check";

/** Seeded choices, for things whose later parts depend on their earlier ones too much to be built from arbitraries. */
export class Dice {
  #state;

  constructor(seed) {
    this.#state = BigInt(seed);
  }

  /** An unsigned bigint of that many bits, from the high halves of a 64-bit linear congruence. */
  bits(count) {
    this.#state = BigInt.asUintN(64, this.#state * 6364136223846793005n + 1442695040888963407n);
    const high = this.#state >> 32n;
    return count <= 32 ? high >> BigInt(32 - count) : (this.bits(count - 32) << 32n) | high;
  }

  /** Both ends are included. */
  between(least, most) {
    return least + Math.floor((Number(this.bits(32)) / 2 ** 32) * (most - least + 1));
  }

  oneIn(count) {
    return this.between(1, count) === 1;
  }

  pick(choices) {
    return choices[this.between(0, choices.length - 1)];
  }

  /** One of the choices, or more often `undefined`. */
  sometimes(choices) {
    return this.oneIn(4) ? this.pick(choices) : undefined;
  }

  /** An integer of that width, and often one of its extremes. */
  integer(bits, signed) {
    const top = 1n << BigInt(bits - 1);
    const pattern = this.oneIn(4) ? this.pick([0n, top, top - 1n, -1n]) : this.bits(bits);
    return signed ? BigInt.asIntN(bits, pattern) : BigInt.asUintN(bits, pattern);
  }
}

/** A fast-check arbitrary of what `build` makes with its dice. */
export const rolled = (build) => fc.noBias(fc.noShrink(fc.nat())).map((seed) => build(new Dice(seed)));

export const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
