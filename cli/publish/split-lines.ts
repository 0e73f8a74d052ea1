import { Failure } from "../support/failure.js";

/** Room for the hex of a 64 MiB record. Past it, the input is surely not JSON Lines. */
const maxLineMiB = 128;

/** The stream's lines, as many at a time as have arrived. Only LF ends one: JSON text may hold other separators. */
export async function* splitLines(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer[]> {
  let unfinished: Buffer[] = [];
  let held = 0;
  let count = 0;
  for await (const chunk of chunks) {
    const lines: Buffer[] = [];
    let start = 0;
    for (let end; (end = chunk.indexOf(0x0a, start)) >= 0; start = end + 1) {
      const line = chunk.subarray(start, end);
      lines.push(held > 0 ? Buffer.concat([...unfinished, line]) : line);
      unfinished = [];
      held = 0;
    }
    count += lines.length;
    yield lines;
    unfinished.push(chunk.subarray(start));
    held += chunk.length - start;
    if (held > maxLineMiB << 20) throw new Failure(`line ${count + 1} is longer than the limit of ${maxLineMiB} MiB`);
  }
  if (held > 0) yield [Buffer.concat(unfinished)];
}
