// The same program as feed.c. The URL of the generated module comes before its arguments.
import assert from "node:assert";

const [url, role, topicName, name, count] = process.argv.slice(2);
const topic = (await import(url))[topicName];
const [field, valueAt] = topicName.endsWith("Notes")
  ? ["text", (n) => "abcdefghijklm".slice(0, n % 14)]
  : ["half", (n) => n / 2];

async function produce() {
  const writer = await topic.openWriter({ name });
  console.log("ready");
  await writer.waitForPeer({ timeout: 60_000 });
  for (let n = 0; n < count; n++) writer.publish({ n, [field]: valueAt(n) });
  writer.shutdown();
  writer.close();
}

async function consume() {
  let [got, next, maySkip] = [0, 0, false];
  const reader = await topic.openReader({ name, timeout: 60_000, from: "earliest", onLoss: () => (maySkip = true) });
  console.log("ready");
  await reader.subscribe((record) => {
    assert(record[field] === valueAt(record.n) && (record.n === next || (maySkip && record.n > next)));
    [got, next, maySkip] = [got + 1, record.n + 1, false];
  });
  console.log(`${got} ${reader.stats().lost}`);
  reader.close();
}

await (role === "produce" ? produce : consume)().catch(({ code, message }) => {
  console.log(code, message);
  process.exit(1);
});
