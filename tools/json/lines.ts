// JSON Lines as people really save them.
import { isUtf8 } from "node:buffer";
import { isInteger, parse } from "lossless-json";
import { LayoutError } from "../../runtime/records/index.js";

/** Room for the hex of a 64 MiB record. Past it, the input is surely not JSON Lines. */
const MAX_LINE_MIB = 128;
/** It drops a byte order mark. */
const utf8 = new TextDecoder();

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
    if (held > MAX_LINE_MIB << 20)
      throw new LayoutError("INVALID_ARGUMENT", `line ${count + 1} is longer than the limit of ${MAX_LINE_MIB} MiB`);
  }
  if (held > 0) yield [Buffer.concat(unfinished)];
}

/** Any but a short whole number stays as it was written, in the shape of `JSON.rawJSON`, which `fromJSON` takes. */
const readNumber = (text: string): unknown =>
  text.length <= 15 && isInteger(text) ? Number(text) : { __proto__: null, rawJSON: text };

/** Gives nothing for a blank line. */
export function parseLine(line: Uint8Array): unknown {
  if (!isUtf8(line)) throw new LayoutError("INVALID_ARGUMENT", "not UTF-8");
  const text = utf8.decode(line).trim();
  if (text === "") return undefined;
  if (text.startsWith("[")) {
    throw new LayoutError(
      "INVALID_ARGUMENT",
      "expected one record on each line, found a JSON array; jq -c '.[]' turns it into such lines",
    );
  }
  try {
    return parse(text, null, readNumber);
  } catch (error) {
    throw new LayoutError("INVALID_ARGUMENT", `not JSON: ${adviceOn(text) ?? (error as Error).message}`);
  }
}

function adviceOn(text: string): string | undefined {
  if (text === "{") return "a record must be whole on one line; jq -c . puts it there";
  const outsideStrings = text.replace(/\\./g, "").replace(/"[^"]*"/g, '""');
  const [, sign, word] = /[:,[]\s*(-?)(nan|inf(?:inity)?)\s*[,}\]]/i.exec(outsideStrings) ?? [];
  if (word === undefined) return undefined;
  return `JSON has no bare ${sign}${word}; write "${/nan/i.test(word) ? "NaN" : `${sign}Infinity`}", with its quotes`;
}
