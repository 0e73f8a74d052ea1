// Usage: book.js MODULE TOPIC RING FOLDER snapshot|earliest
// It rebuilds its book from the journal, or from its last snapshot, and prints it at the feed's last record.
import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { apply, emptyBook, isLast } from "./market.js";

const [url, topic, name, folder, start] = process.argv.slice(2);
const file = `${folder}/snapshot.json`;
const saved = start === "snapshot" && existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : undefined;
const book = saved?.book ?? emptyBook();
const from = saved ? BigInt(saved.position) : "earliest";
const options = { name, consumer: "book", history: `${folder}/journal`, from, timeout: Infinity };
const reader = await (await import(url))[topic].openReader(options);
console.log("ready");

await reader.subscribe((record) => {
  if (isLast(record)) {
    console.log(JSON.stringify(book));
    return reader.close();
  }
  if (record.n % 997 === 0) {
    writeFileSync(`${file}.new`, JSON.stringify({ book, position: String(reader.position) }));
    renameSync(`${file}.new`, file);
  }
  apply(book, record);
});
