import { mapFile } from "layoutgen/topics";
import { expect, onTestFinished, test } from "vitest";
import { open } from "../regions/support.js";
import { startPeer } from "../support/peers.js";
import { scratchRing } from "../support/scratch.js";
import { setCommand } from "./ends.js";
import { ends } from "./peer-schema.js";

const { Mailbox, Silent } = ends;

async function beside(context, role, count) {
  const { path } = scratchRing();
  const peer = startPeer(context, "commands.c", [role, "word", path, count]);
  await peer.printed("ready");
  const file = mapFile(path, { write: true });
  onTestFinished(file.close);
  return { peer, bytes: file.bytes, box: await open(Silent, { path, write: true }) };
}

const jointsOf = (number) => Array.from({ length: 32 }, (_, joint) => number + joint);
const bell = { signal: 0, waiters: 0, semaphore: new Uint8Array(32) };

const SENDERS = {
  update: [1_000_000, ({ box }, number) => box.update((editor) => setCommand(editor, number))],
  edit: [100_000, ({ bytes }, number) => setCommand(Mailbox.edit(bytes), number)],
  encodeInto: [
    100_000,
    ({ bytes }, ready) => Mailbox.encodeInto({ ready, done: 0, joints: jointsOf(ready), last: 0, bell }, bytes),
  ],
};

test.for(Object.keys(SENDERS))("C finds no stale joint in the commands that %s sends", async (call, context) => {
  const [count, send] = SENDERS[call];
  const shared = await beside(context, "watch", count);
  for (let number = 1; number <= count; number++) send(shared, number);
  expect(await shared.peer.succeeded()).toContain('"wrong":0,');
});

/** How far the first joint is ahead of the number that was stored after it. */
const lead = ({ last, joints }) => joints.at(0) - last;

const READERS = {
  read: ({ box }) => box.read(lead),
  snapshot: ({ box }) => lead(box.snapshot()),
  view: ({ box }) => lead(box.view()),
  decode: ({ bytes }) => lead(Mailbox.decode(bytes)),
  toObject: ({ box }) => lead(Mailbox.toObject(box.view())),
  update({ box }) {
    let found;
    box.update((editor) => void (found = lead(editor)));
    return found;
  },
};

test.for(Object.keys(READERS))("%s finds no stale joint in the commands that C sends", async (call, context) => {
  const shared = await beside(context, "flood", 0);
  await expect.poll(() => shared.box.atomic("last").load()).toBeGreaterThan(0);
  let stale = 0;
  for (let looks = 0; looks < 50_000; looks++) if (READERS[call](shared) < 0) stale++;
  expect(stale).toBe(0);
});
