import { printable } from "./printable.js";

/** Prints values as JSON Lines, many in one write. Callers flush whenever it is full, which bounds memory. */
export class JsonLines {
  private pending = "";

  get full(): boolean {
    return this.pending.length >= 1 << 16;
  }

  add(value: unknown): void {
    this.pending += `${printable(JSON.stringify(value))}\n`;
  }

  /** Resolves once the pipe has taken everything. */
  async flush(): Promise<void> {
    if (this.pending === "") return;
    const text = this.pending;
    this.pending = "";
    // A failed write ends the process, through the stream's error event.
    await new Promise<void>((resolve) => process.stdout.write(text, (error) => error || resolve()));
  }
}
