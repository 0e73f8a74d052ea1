import type { Upgrade } from "../evolution/upgrade.js";
import { copy } from "../records/memory.js";
import type { Run } from "../transport/run.js";
import { Scratch } from "../transport/scratch.js";
import { LENGTH, LONGEST_MESSAGE, PREAMBLE, VARYING } from "./format.js";
import { BY_RECORD, type Stride, strideOf } from "./positions.js";

/** Finds the records of one message in `layoutgen.run.v1`, where it lies. */
export class RunDecoder {
  /** How many it has not passed. */
  left = 0;
  /** How far the whole message moves the position, and how far those that it has passed do. */
  span = 0;
  passed = 0;
  private data: DataView = new DataView(new ArrayBuffer(0));
  private at = 0;
  private size = 0;
  private headerSize = 0;
  private stride: Stride = BY_RECORD;
  /** What `measure` last found. A reader that asks for each record's position makes it go on from there. */
  private readonly measured = { count: 0, span: 0, end: 0 };
  private readonly upgraded = new Scratch();
  /** Records of one size have the same bounds in every run. This is how many of them a run has been given, and which run. */
  private alike: { readonly run: Run; count: number } | undefined = undefined;

  /** Throws unless the message is just as long as its records. */
  load(data: DataView, at: number, length: number, headerSize: number, stride: Stride): void {
    this.left = this.span = this.passed = 0;
    if (length < PREAMBLE) throw new Error("a message is too short to be a run of records");
    const count = data.getUint32(at, true);
    const size = data.getUint32(at + 4, true);
    if (size !== this.size || headerSize !== this.headerSize) this.alike = undefined;
    this.data = data;
    this.at = at + PREAMBLE;
    this.size = size;
    this.headerSize = headerSize;
    this.stride = stride;
    this.measured.count = Infinity;
    const span = this.measure(count, at + length);
    if (this.measured.end !== at + length) throw new Error("a message is not as long as its records");
    this.span = span;
    this.left = count;
  }

  /** Says where the next `count` records are. */
  find(count: number, run: Run, upgrade: Upgrade | undefined): void {
    run.data = this.data;
    // Offsets in a file are floats to V8, and would make every view's offset one.
    run.origin = this.at | 0;
    run.count = count | 0;
    if (this.size === VARYING) this.findVarying(count, run);
    else this.findAlike(count, run);
    if (upgrade) this.bringUpToDate(run, upgrade);
  }

  pass(count: number): void {
    this.passed += this.measure(count, Infinity);
    this.at = this.measured.end;
    this.measured.count = Infinity;
    this.left -= count;
  }

  /** How far the next `count` records move the position. */
  spanOf(count: number): number {
    return this.measure(count, Infinity);
  }

  /** How many of the next records start less than this far on. */
  countWithin(distance: number): number {
    const { data, headerSize, stride, left } = this;
    if (this.size !== VARYING) return Math.min(left, Math.ceil(distance / strideOf(stride, this.size)));
    let count = 0;
    for (let { at } = this; count < left && distance > 0; count++) {
      const length = data.getUint32(at, true);
      distance -= strideOf(stride, length);
      at += LENGTH + headerSize + length;
    }
    return count;
  }

  /** Gives the span of the next `count` records, and notes their end, which is infinite if a length lies past `limit`. */
  private measure(count: number, limit: number): number {
    const { data, size, headerSize, stride, measured } = this;
    if (size !== VARYING) {
      measured.end = this.at + count * (headerSize + size);
      return count * strideOf(stride, size);
    }
    const goesOn = measured.count <= count;
    let at = goesOn ? measured.end : this.at;
    let span = goesOn ? measured.span : 0;
    for (let record = goesOn ? measured.count : 0; record < count; record++) {
      if (at + LENGTH > limit) return (measured.end = Infinity);
      const length = data.getUint32(at, true);
      span += strideOf(stride, length);
      at += LENGTH + headerSize + length;
    }
    measured.count = count;
    measured.end = at;
    return (measured.span = span);
  }

  private findAlike(count: number, run: Run): void {
    const { headerSize } = this;
    const size = this.size | 0;
    const { bounds } = run;
    if (this.alike?.run !== run) this.alike = { run, count: 0 };
    for (const { alike } = this; alike.count < count; alike.count++) {
      bounds[2 * alike.count] = alike.count * (headerSize + size) + headerSize;
      bounds[2 * alike.count + 1] = (alike.count + 1) * (headerSize + size);
    }
    run.shortest = size;
  }

  private findVarying(count: number, run: Run): void {
    const { data, at: origin } = this;
    const { bounds } = run;
    const before = LENGTH + this.headerSize;
    let shortest = LONGEST_MESSAGE;
    for (let record = 0, at = 0; record < count; record++) {
      const length = data.getUint32(origin + at, true);
      if (length < shortest) shortest = length;
      bounds[2 * record] = at += before;
      bounds[2 * record + 1] = at += length;
    }
    run.shortest = shortest;
  }

  private bringUpToDate(run: Run, upgrade: Upgrade): void {
    const { headerSize, upgraded } = this;
    const { data, origin, bounds } = run;
    run.origin = 0;
    run.shortest = LONGEST_MESSAGE;
    this.alike = undefined;
    for (let record = 0, at = 0; record < run.count; record++) {
      const start = origin + bounds[2 * record]!;
      const length = origin + bounds[2 * record + 1]! - start;
      run.data = upgraded.reserve(at + headerSize + length + upgrade.growth);
      copy(data, start - headerSize, run.data, at, headerSize);
      bounds[2 * record] = at += headerSize;
      const grown = upgrade.apply(data, start, length, run.data, at);
      bounds[2 * record + 1] = at += grown;
      if (grown < run.shortest) run.shortest = grown;
    }
  }
}
