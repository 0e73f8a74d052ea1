import { existsSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { startPeer } from "../support/peers.js";
import { projectPath, scratchRing } from "../support/scratch.js";
import { ENDS } from "./ends.js";
import { BELLS, ends } from "./peer-schema.js";

const COUNT = 400;

/** Node's end, C's role, and what they share. */
const PAIRS = [
  ["write", "consume", "Queue"],
  ["sendInBatches", "consume", "Queue"],
  ["poll", "produce", "Queue"],
  ["iterate", "produce", "Queue"],
  ["update", "obey", "Box"],
  ["changes", "command", "Box"],
];

test.for(BELLS.flatMap((bell) => PAIRS.map((pair) => [bell, ...pair])))(
  "by %s, Node's %s and C's %s wake each other",
  async ([bell, end, role, kind], context) => {
    const { path } = scratchRing();
    const name = bell + kind;
    // Only a child of the peer can have its eventfd.
    const script = [process.execPath, projectPath("test/commands/ends.js"), ends.$url, end, name, path, COUNT, 9];
    const peer = startPeer(context, "commands.c", [role, bell, path, COUNT, ...(bell === "eventfd" ? script : [])]);
    await peer.printed("ready");
    if (bell !== "eventfd") await ENDS[end](ends[name], { path }, COUNT);
    const { wrong, woken } = JSON.parse((await peer.succeeded()).replace("ready", ""));
    expect(wrong).toBe(0);
    if (bell !== "semaphore") expect(woken).toBeGreaterThan(0);
    else if (kind === "Queue") {
      const bytes = readFileSync(path);
      const [records, room] = [16, 56].map((at) => [bytes.readUInt32LE(at), bytes.readUInt32LE(at + 4)]);
      const unread = bytes.readUInt32LE(0) - bytes.readUInt32LE(4);
      expect({ records, room }).toEqual({ records: [unread, 0], room: [8 - unread, 0] });
    }
  },
);

test("an observer takes no post that was meant for the owner's reader", async (context) => {
  const { path } = scratchRing();
  const peer = startPeer(context, "commands.c", ["command", "semaphore", path, 1]);
  await peer.printed("ready");
  const box = await ends.semaphoreBox.open({ path, observe: true });
  const posts = () => readFileSync(path).readUInt32LE(280);
  await expect.poll(posts).toBe(1);
  for await (const { value } of box.changes({ signal: AbortSignal.timeout(50) })) expect(value.ready).toBe(1);
  box.close();
  expect(posts()).toBe(1);
});

test("what has a semaphore is left to its owner to create", async () => {
  const { path } = scratchRing();
  await expect(ends.semaphoreQueue.openWriter({ path })).rejects.toMatchObject({ code: "RING_NOT_FOUND" });
  await expect(ends.semaphoreBox.open({ path, write: true })).rejects.toMatchObject({ code: "RING_NOT_FOUND" });
  expect(existsSync(path)).toBe(false);
});

test.for([
  ["eventfd", {}, "pass eventfd"],
  ["eventfd", { eventfd: 1 }, "descriptor 1 is not an eventfd"],
  ["word", { eventfd: 1 }, "takes no eventfd"],
])("a writer by %s is refused with %o, and leaves nothing locked", async ([bell, options, message]) => {
  const [ring, region] = [scratchRing().path, scratchRing().path];
  await expect(ends[`${bell}Queue`].openWriter({ path: ring, ...options })).rejects.toThrow(message);
  await expect(ends[`${bell}Box`].open({ path: region, write: true, ...options })).rejects.toThrow(message);
  (await ends.wordQueue.openWriter({ path: ring })).close();
});

test("a consumer that is refused its eventfd leaves nothing locked", async () => {
  const { path } = scratchRing();
  (await ends.wordQueue.openWriter({ path })).close();
  await expect(ends.eventfdQueue.openReader({ path, eventfd: 1 })).rejects.toThrow("is not an eventfd");
  (await ends.wordQueue.openReader({ path })).close();
});
