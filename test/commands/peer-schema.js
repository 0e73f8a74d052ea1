// The queue and the mailbox of test/peers/commands.c, once for each of its bells.
import { generate } from "../support/generate.js";

const wakes = (moving, prefix) => ({
  word: `futex: ${moving}, waiters: ${prefix}waiters`,
  count: `futex: ${prefix}signal, counts: true, waiters: ${prefix}waiters`,
  flag: `futex: ${prefix}signal, asleep: 1`,
  semaphore: `semaphore: ${prefix}semaphore`,
  eventfd: `waiters: ${prefix}waiters`,
});

export const BELLS = Object.keys(wakes());

const layout = (bell) => `
  ${bell}Layout:
    header:
      { signal: "u32,at=8", waiters: "u32,at=12", semaphore: "bytes[32],at=16",
        room_signal: "u32,at=48", room_waiters: "u32,at=52", room_semaphore: "bytes[32],at=56" }
    cursors: { published: { at: 0, repr: atomic_u32 }, consumed: { at: 4, repr: atomic_u32 } }
    data_at: 88
    slot_count: 8
    framing: { kind: slots }
    wake:
      { ${wakes("published", "")[bell]}, room: { ${wakes("consumed", "room_")[bell === "eventfd" ? "word" : bell]} } }`;

export const ends = await generate(`
records:
  Item: { fields: { number: { repr: u64, as: number } } }
  Bell: { fields: { signal: u32, waiters: u32, semaphore: "bytes[32]" } }
  Mailbox:
    fields:
      ready: { repr: u32, atomic: true }
      done: { repr: u32, atomic: true }
      joints: f64[32]
      last: { repr: u64, as: number, atomic: true }
      bell: Bell
ring_layouts: ${BELLS.map(layout).join("")}
topics: ${BELLS.map((bell) => `\n  ${bell}Queue: { payload: Item, shm_ring: { layout: ${bell}Layout, on_overflow: block } }`).join("")}
regions:
  Silent: { record: Mailbox, seqlock: false }
${BELLS.map((bell) => `  ${bell}Box: { record: Mailbox, seqlock: false, wake: { ${wakes("ready", "bell.")[bell]} } }`).join("\n")}
`);
