// Usage: exchange MODULE [MUTATION]
// Carries records over several laps of each of the module's topics and regions, and prints the faults in their order.
import { register } from "node:module";

const [url, mutation] = process.argv.slice(2);
const PlainBytes = Uint8Array;
if (mutation) register("./mutate.js", import.meta.url, { data: mutation });
const { Judge, PAYLOAD_BYTE } = await import("./judge.js");
const generated = await import(url);

const word = PAYLOAD_BYTE * 0x01010101;
const record = { a: word, b: word };

async function carry(topic, name) {
  const buffer = new SharedArrayBuffer(topic.byteLength());
  const judge = new Judge(new PlainBytes(buffer), { rechecks: /Overwriting|Observed|Named/.test(name) });
  const writer = await judge.as(judge.writer, () => topic.openWriter({ buffer }));
  const role = { consumer: name.includes("Named") ? "only" : undefined, observe: name.includes("Observed") };
  const reader = await judge.as(judge.reader, () => topic.openReader({ buffer, from: "earliest", ...role }));
  const consumer = role.observe && (await topic.openReader({ buffer }));
  const header = name.includes("Agrona") ? { type: 1 } : undefined;
  for (let round = 0; round < 24; round++) {
    const count = 1 + (round % 3);
    const write = () => Array.from({ length: count }, () => writer.publish(record, header));
    await judge.as(judge.writer, () => (round % 2 ? writer.batch(write) : write()));
    const found = await judge.as(judge.reader, () => reader.poll(({ a, b }) => void (a + b)));
    if (found !== count) throw new Error(`${name} delivered ${found} of ${count} records`);
    if (consumer) await judge.as(judge.writer, () => consumer.skip(count));
  }
  for (const end of [writer, reader, consumer]) if (end) end.close();
  return judge;
}

async function update(region) {
  const buffer = new SharedArrayBuffer(region.byteLength());
  const judge = new Judge(new PlainBytes(buffer), { rechecks: true });
  const writer = await judge.as(judge.writer, () => region.open({ buffer, write: true }));
  const reader = await judge.as(judge.reader, () => region.open({ buffer }));
  for (let round = 0; round < 3; round++) {
    await judge.as(judge.writer, () => writer.update((editor) => void Object.assign(editor, record)));
    await judge.as(judge.reader, () => reader.snapshot());
    await judge.as(judge.reader, () => reader.read(({ a, b }) => a + b));
  }
  for (const end of [writer, reader]) end.close();
  return judge;
}

const verdicts = {};
for (const [name, shared] of Object.entries(generated).filter(([, value]) => value.byteLength)) {
  const { faults, payloadLoads } = await (shared.openReader ? carry(shared, name) : update(shared));
  verdicts[name] = payloadLoads > 0 ? [...faults] : ["no payload was traced"];
}
console.log(JSON.stringify(verdicts));
