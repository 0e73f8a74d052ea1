// What 0.3.0 stored beside its rings. Its journal has the quotes 0 to 2 of one ring, and then those of a ring that was made
// anew, and replaced after 4 to add the venue. Another reader took 7 and 8, and the last file was left unfinished after 10.
// Quotes.ring is that ring, with 11 and 12 too.
import { once } from "node:events";
import { cpSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { bridge, decode, inspect, record, replay } from "layoutgen/tools";
import { expect, onTestFinished, test } from "vitest";
import { layoutError, openReader, readAll } from "../rings/support/ends.js";
import { parseLines, workspace } from "../support/cli.js";
import { FROZEN, packedSchema } from "../support/frozen.js";
import { generate } from "../support/generate.js";
import { all, running } from "../tools/support.js";
import { startNats } from "../transports/nats-server.js";

const SCHEMA = packedSchema("0.3.0");
const { Frame, Frames, OverSocket, OverStream, Quotes } = await generate(SCHEMA);

const frozen = (file) => `${FROZEN}/0.3.0/${file}`;
const linesIn = (file) => parseLines(readFileSync(frozen(file), "utf8"));

function thaw(...files) {
  const { path } = workspace({ "s.yaml": SCHEMA });
  for (const file of files) cpSync(frozen(file), path(file), { recursive: true });
  return path;
}

async function quotesOf(options) {
  const { reader, losses } = await openReader(Quotes, options);
  const quotes = readAll(reader, ({ n, venue }) => `${n}@${venue}`);
  reader.close();
  return [quotes.join(" "), losses.map(({ reason, lost }) => `${reason} ${lost}`)];
}

test("a recording is printed with its positions, read from one of them, and replayed", async () => {
  const [file, lines] = [frozen("frames.mcap"), linesIn("frames.jsonl")];
  expect(await all(decode(file, { positions: true }))).toEqual(lines);
  const ring = { path: thaw()("ring") };
  await replay(file, ring, { speed: Infinity });
  for (const [options, first] of [
    [ring, 0],
    [{ recording: file, from: BigInt(lines[1].$position) }, 1],
  ]) {
    const { reader } = await openReader(Frames, options);
    expect(lines.slice(first)).toMatchObject(readAll(reader, (frame) => Frame.toJSON(frame)));
  }
});

test("a journal is printed whole, and read between a position and a time", async () => {
  const [recording, lines] = [frozen("journal"), linesIn("journal.jsonl")];
  expect(await all(decode(recording, { positions: true, onLoss() {} }))).toEqual(lines);
  const range = { from: BigInt(lines[3].$position), to: new Date(lines[5].$time) };
  expect(await quotesOf({ recording, ...range })).toEqual(["3@1 4@1", []]);
});

test("it leads a reader into its ring, and its recorder goes on", async () => {
  const path = thaw("journal", "Quotes.ring");
  const [ring, journal] = [{ path: path("Quotes.ring") }, path("journal")];
  const whole = ["0@1 1@1 2@1 3@1 4@1 5@7 6@7 9@7 10@7 11@7 12@7", ["reset 0", "missing 2"]];
  expect((await inspect(ring)).consumers).toMatchObject([
    { name: "recorder", losses: 2, lost: 2, evictions: 0 },
    { name: "book", losses: 0, lost: 0, evictions: 1 },
  ]);
  expect(await quotesOf({ ...ring, consumer: "book", history: journal })).toEqual(whole);
  await record(ring, journal, { consumer: "recorder", limit: 2 });
  expect(await quotesOf({ recording: journal })).toEqual(whole);
});

test("a socket's schema file admits a reader of its schema, and refuses another by the field's name", async () => {
  const path = thaw()("levels.sock");
  const server = createServer((connection) => connection.destroy());
  await once(server.listen(path), "listening");
  onTestFinished(() => server.close());
  // It names its socket by an inode and a time, which no other socket can have.
  const { ino, mtimeNs } = statSync(path, { bigint: true });
  const stated = readFileSync(frozen("levels.sock.schema"), "utf8");
  writeFileSync(`${path}.schema`, stated.replace(/(?<="socket":")\d+:\d+/, `${ino}:${mtimeNs}`));
  await openReader(OverSocket, { path });
  const other = await generate(SCHEMA.replace("price: f64", "price: i64"));
  await expect(other.OverSocket.openReader({ path })).rejects.toEqual(layoutError("LAYOUT_MISMATCH", "Level.price"));
});

test("a bridge goes on from its position file", async (context) => {
  const server = await startNats(context);
  const [{ servers }, path] = [server, thaw("levels.position")];
  const [schema, position] = [path("s.yaml"), path("levels.position")];
  const ends = [
    { schema, topic: "OverStream", servers },
    { schema, topic: "Levels", path: path("ring") },
  ];
  const writer = await OverStream.openWriter({ servers });
  for (let qty = 1; qty <= 5; qty++) await writer.send({ price: 1, qty, side: 0 });
  await writer.drained();
  writer.close();
  // Messages before the position that are younger than the file would show that this is another stream.
  await (await server.streams()).purge("LOG", { seq: 4 });
  const job = running((options) => bridge(...ends, { ...options, position }));
  await job.started;
  expect(job.notices).toContain(`going on from 4, as kept in ${position}`);
});
