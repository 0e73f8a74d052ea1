export interface Span {
  readonly file: SourceFile;
  readonly start: number;
  readonly end: number;
}

export interface Fault {
  /** Absent for a fault of the whole file. */
  readonly span?: Span;
  readonly message: string;
}

const inTextOrder = (faults: Map<string, Fault>): Fault[] =>
  [...faults.values()].sort((a, b) => (a.span?.start ?? -1) - (b.span?.start ?? -1));

/** A schema's text, and the faults and warnings found in it. */
export class SourceFile {
  readonly path: string;
  /** Without a byte order mark, and with `\n` for every line end. */
  readonly text: string;
  /** Whether it comes from a ring, a table or a recording. */
  isStored = false;
  readonly #faults = new Map<string, Fault>();
  readonly #warnings = new Map<string, Fault>();
  #lineStarts: number[] | undefined;

  constructor(path: string, text: string) {
    this.path = path;
    this.text = text.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n");
  }

  /** In the order of the text. */
  get faults(): Fault[] {
    return inTextOrder(this.#faults);
  }

  get warnings(): Fault[] {
    return inTextOrder(this.#warnings);
  }

  get faultCount(): number {
    return this.#faults.size;
  }

  /** A fault under an anchor is found again at each alias, and kept once. */
  addFault(message: string, span?: Span): void {
    this.#faults.set(`${span?.start} ${message}`, span ? { message, span } : { message });
  }

  addWarning(message: string, span: Span): void {
    this.#warnings.set(`${span.start} ${message}`, { message, span });
  }

  span(start: number, end = start + 1): Span {
    return { file: this, start, end };
  }

  /** The line that holds an offset, counted from 1, and where that line starts and ends. */
  lineAt(offset: number): { line: number; start: number; end: number } {
    const starts = (this.#lineStarts ??= [0, ...Array.from(this.text.matchAll(/\n/g), (match) => match.index + 1)]);
    let low = 0;
    for (let high = starts.length - 1; low < high;) {
      const middle = Math.ceil((low + high) / 2);
      if (starts[middle]! <= offset) low = middle;
      else high = middle - 1;
    }
    return { line: low + 1, start: starts[low]!, end: (starts[low + 1] ?? this.text.length + 1) - 1 };
  }
}
