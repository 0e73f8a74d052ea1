import type { Figures } from "./suite.js";

/** A consumer's count. Its clock starts after the first quarter, when the code has been compiled. */
export class Stopwatch {
  count = 0;
  private readonly total: number;
  private timedFrom = 0;
  private start = 0;

  constructor(total: number) {
    this.total = total;
  }

  /** Called between polls. */
  wantsMore(): boolean {
    if (this.timedFrom === 0 && this.count >= this.total / 4) {
      this.timedFrom = this.count;
      this.start = performance.now();
    }
    return this.count < this.total;
  }

  /** Throws unless the figures are those that were expected. */
  print(figures: Figures, expected: Figures = {}): void {
    const rate = (this.count - this.timedFrom) / (performance.now() - this.start) / 1000;
    for (const [name, value] of Object.entries(expected)) {
      if (figures[name] !== value) throw new Error(`expected the ${name} ${value}, found ${figures[name]}`);
    }
    console.log(JSON.stringify({ rate, count: this.count, ...figures }));
  }
}
