// The same program as end.c. In place of the version it takes the URL of the generated module.
import { readSync, writeSync } from "node:fs";

const [url, topicName, name] = process.argv.slice(2);
const module = await import(url);
const topic = module[topicName];
const type = module[{ Notes: "Note", Events: "Event" }[topicName] ?? "Quote"];
const losses = [];
let end;

/** It blocks, so that it can be called inside a batch. A command is sent only once the last has been answered. */
function nextCommand() {
  const line = Buffer.alloc(4200);
  const length = readSync(0, line);
  if (length === 0) process.exit();
  return line.toString("latin1", 0, length - 1).split(" ");
}

const answer = (text) => writeSync(1, `${text ?? "OK"}\n`);
const refuse = (error) => answer(`${error.code} ${error.message}`);

function get(timeout) {
  for (const deadline = performance.now() + timeout; ;) {
    if (losses.length > 0) return losses.shift();
    let bytes;
    end.poll((record) => void (bytes = type.encode(type.toObject(record))), 1);
    if (bytes) return `OK ${Buffer.from(bytes).toString("hex")}`;
    if (losses.length > 0 || end.wait(Math.max(0, deadline - performance.now()))) continue;
    return end.isShutdown() && end.stats().lag === 0 ? "FINISHED" : "TIMEOUT";
  }
}

function serveBatch() {
  answer();
  for (let [command, argument] = nextCommand(); command !== "end"; [command, argument] = nextCommand()) {
    try {
      answer(commands[command](argument));
    } catch (error) {
      refuse(error);
    }
  }
}

const commands = {
  async open(role, consumer) {
    const onLoss = ({ reason }) => losses.push(reason === "reset" ? "RING_RESET" : reason);
    const options = { name, peerTimeout: 1000 };
    if (role === "latest") options.from = "latest";
    if (role === "patient") options.timeout = 60_000;
    end = await (role === "writer" || role === "replacer"
      ? topic.openWriter({ ...options, replace: role === "replacer" })
      : topic.openReader({ ...options, consumer, onLoss, observe: role === "observer", create: role === "creator" }));
  },
  put: (hex) => end.publish(type.decode(Buffer.from(hex, "hex"))),
  try: (hex) => (end.tryPublishBytes(Buffer.from(hex, "hex")) ? "OK" : "RING_FULL"),
  get: (timeout) => get(Number(timeout)),
  begin: () => end.batch(serveBatch),
  drain: (timeout) => Promise.race([end.drained(), new Promise((resolve) => setTimeout(resolve, timeout, "TIMEOUT"))]),
  alive: () => `OK ${end.isPeerAlive()}`,
  lag: () => `OK ${end.stats().lag}`,
  release: () => undefined,
  lost: () => `OK ${end.stats().lost}`,
  shutdown: () => end.shutdown(),
  evict: (consumer) => topic.evict(consumer, { name }),
  unroot: () => (process.getuid() === 0 ? process.setuid(65534) : undefined),
  close: () => end.close(),
};

for (;;) {
  const [command, ...words] = nextCommand();
  try {
    answer(await commands[command](...words));
  } catch (error) {
    refuse(error);
  }
}
