// What `--push` does with code that misbehaves, in a check, and on a segment with several parts.
import { existsSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { checkSchema, importSchema } from "../../dist/generator/import/import-schema.js";
import { connect, openWriter, readAll } from "../rings/support/ends.js";
import { generate } from "../support/generate.js";
import { project } from "./support/samples.js";

const RING = `#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
struct tick { uint32_t n; };
struct ring { _Atomic uint32_t head, tail; struct tick slots[8]; };
static int push(struct ring *r, struct tick tick) {
  if (r->head - r->tail == 8) return 0;
  r->slots[r->head % 8] = tick;
  return ++r->head, 1;
}
static int pop(struct ring *r, struct tick *tick) {
  if (r->head == r->tail) return 0;
  *tick = r->slots[r->tail % 8];
  return ++r->tail, 1;
}
`;
const CODE = { ring: "ring", push: "push(ring, record)", pop: "pop(ring, &record)" };

const importRing = (options, source = RING) =>
  importSchema(project({ "ring.h": source }).path("ring.h"), { ...CODE, ...options });
const layoutOf = ({ yaml }) => parse(yaml).ring_layouts.RingLayout;

test.for([
  [{ init: 'puts("no memory"), fflush(stdout), abort()' }, "OWNER_CRASHED", "--init died of SIGABRT", "no memory"],
  [{ push: "*(volatile int *)8 = 1" }, "OWNER_CRASHED", "--push died of SIGSEGV"],
  [{ pop: "exit(3)" }, "OWNER_CRASHED", "--pop exited with 3"],
  [{ push: "memcpy((char *)ring + 5000, &record, 4)" }, "OWNER_CRASHED", "past the ring's memory; if its slots follow"],
  [{ push: "memcpy((char *)ring + 64, &record, 4)" }, "NO_LAYOUT", "past the ring's 40 bytes"],
  [{ push: "({ for (;;) if (ring->tail) break; })" }, "OWNER_HUNG", "--push does not return on a new ring"],
  [{ pop: "pause()" }, "OWNER_HUNG", "--pop does not return"],
  [{ push: "push(ring, record) - 1" }, "NO_LAYOUT", 'if 0 means success, end it with "== 0"'],
  [{ push: "(void)push(ring, record)" }, "NO_LAYOUT", "have it give false when the ring is full"],
  [{ pop: "pop(ring, &(struct tick){0})" }, "NO_LAYOUT", "does not leave the oldest record"],
  [{ push: "push(ring, recrod)" }, "COMPILE_FAILED", "record has the type struct tick", "--push:1"],
])("%j gives %s", async ([options, code, message, details = ""]) => {
  await expect(importRing(options)).rejects.toMatchObject({
    code,
    message: expect.stringContaining(message),
    details: expect.stringContaining(details),
  });
});

test("of a ring that no layout describes, the command says what it saw, and writes nothing", async () => {
  const here = project({ "ring.h": RING });
  const call = [
    "import",
    "ring.h",
    "--ring",
    "ring",
    "--push",
    "ring->head - ring->tail < 8 && (ring->head++, ring->slots[(ring->head - 1) % 8] = record, 1)",
  ];
  const stderr = await here.refused(1, [...call, "-o", "ring.yaml"]);
  expect(stderr).toMatch(
    /the second push stores head = 2, then the record[^]*in the middle of a push[^]*none is written/,
  );
  expect(existsSync(here.path("ring.yaml"))).toBe(false);
});

test("a counter that goes back to 0 only after 2^31 records is refused", async () => {
  const source = RING.replace("return ++r->head, 1", "return r->head = (r->head + 1) & 0x7fffffff, 1");
  await expect(importRing({}, source)).rejects.toMatchObject({
    details: expect.stringContaining("once its cursors are large"),
  });
});

test("so is a stamp that keeps only 16 bits of its count", async () => {
  const source = `${RING} struct stamped { _Atomic uint64_t next; struct { _Atomic uint32_t seq; struct tick tick; } cells[8]; };
    static void put(struct stamped *r, struct tick tick) {
      const uint64_t n = r->next++;
      r->cells[n % 8].seq = 0, r->cells[n % 8].tick = tick, r->cells[n % 8].seq = MASK & (n + 1);
    }`;
  const options = { ring: "stamped", payload: "tick", push: "put(ring, record)", pop: undefined };
  expect(layoutOf(await importRing({ ...options, flags: ["-DMASK=-1"] }, source)).framing.commit).toBe("stamp");
  await expect(importRing({ ...options, flags: ["-DMASK=0xffff"] }, source)).rejects.toMatchObject({
    details: expect.stringContaining("once its cursors are large"),
  });
});

test("a ring whose producer keeps a count of its own can only be read", async () => {
  const source = RING.replace("tail; struct", "tail; uint32_t room; struct").replace(
    "if (r->head - r->tail == 8) return 0;",
    "if (!r->room && !(r->room = 8 - (r->head - r->tail))) return 0; r->room--;",
  );
  const imported = await importRing({}, source);
  expect([layoutOf(imported).rules, imported.yaml]).toEqual([
    { read_only: true },
    expect.stringContaining("read_only because"),
  ]);
});

test("where stores cannot be stepped through, their order is left as assumed", async () => {
  const yaml = await project({ "ring.h": RING }).import(["ring.h", "--ring", "ring", "--push", CODE.push], {
    CC: "cc -DLAYOUTGEN_WITHOUT_STEPS",
  });
  expect(layoutOf({ yaml })).toMatchObject({
    assumed: ["store_order"],
    cursors: { published: { at: 0 }, consumed: { at: 4 } },
  });
});

test("a signal ends a hanging call at once, after progress", async () => {
  const stop = new AbortController();
  const steps = [];
  const onProgress = ({ step }) =>
    void (steps.push(step) === 3 && setTimeout(() => stop.abort(new Error("enough")), 50));
  await expect(importRing({ init: "pause()", signal: stop.signal, onProgress })).rejects.toThrow(/^enough$/);
  expect(steps.map((step) => step.split(" ")[0])).toEqual(["compiling", "building", "watching"]);
});

test("with length, a ring of messages is found whole, from code in another file", async () => {
  const here = project({
    "log.h": `#include <stdint.h>
      struct log { uint32_t capacity; _Atomic uint64_t head, tail; uint8_t data[]; };
      int put(struct log *log, const void *text, uint16_t size);`,
    "log.c": `#include <string.h>
      #include "log.h"
      int put(struct log *log, const void *text, uint16_t size) {
        uint64_t head = log->head, stride = (size + 2 + 15) & ~15, left = log->capacity - head % log->capacity, pad = left < stride ? left : 0;
        if (head + pad + stride - log->tail > log->capacity) return 0;
        if (pad) *(uint16_t *)&log->data[head % log->capacity] = 0xFFFF;
        *(uint16_t *)&log->data[(head + pad) % log->capacity] = size;
        memcpy(&log->data[(head + pad) % log->capacity + 2], text, size);
        return log->head = head + pad + stride, 1;
      }`,
  });
  const code = ["--size", "2000", "--init", "ring->capacity = 960", "--push", "put(ring, record, length)"];
  const yaml = await here.import(["log.h", "--strict", "--ring", "log", "--payload", "bytes", ...code, "--", "log.c"]);
  expect(layoutOf({ yaml })).toMatchObject({
    buffer_size: "capacity",
    framing: { kind: "byte_records", len_prefix: "u16", align: 16, pad_sentinel: "0xFFFF" },
  });
});

describe("a check", () => {
  async function imported(options) {
    const here = project({ "ring.h": RING });
    const [output, file] = [here.path("ring.yaml"), here.path("ring.h")];
    const { yaml } = await importSchema(file, { ...CODE, output, ...options });
    return { ...here, yaml, check: (given = CODE) => checkSchema(output, file, given) };
  }

  test("runs the same trial, and finds a protocol that has changed where no member has", async () => {
    const here = await imported();
    expect(await here.check()).toMatchObject({ differences: [], compared: ["a trial of RingLayout", "1 type"] });
    here.write(
      "ring.h",
      RING.replaceAll("head % 8", "head % 8 ^ 1")
        .replaceAll("tail % 8", "tail % 8 ^ 1")
        .replace("uint32_t n", "int32_t n"),
    );
    expect((await here.check()).differences).toEqual([
      "tick.n is u32_le in the schema, but i32_le in the source",
      expect.stringMatching(/^RingLayout fails against the ring's own code: our reader/),
    ]);
  });

  test("never runs what a heading says", async () => {
    const here = await imported();
    here.write("ring.yaml", here.yaml.replace("--push '", `--push 'fopen("${here.path("ran")}", "w") && `));
    expect((await here.check({})).differences).toEqual([expect.stringContaining("RingLayout was not compared")]);
    expect(existsSync(here.path("ran"))).toBe(false);
  });
});

test("two rings and a region of one segment make one schema, and are open at once", async () => {
  const here = project({
    "segment.h": `${RING} struct state { _Atomic uint32_t seq; int32_t mode; }; struct segment { struct ring orders; struct state state; struct ring fills[2]; };`,
  });
  const [file, path] = [here.path("segment.h"), here.path("segment")];
  const common = { output: here.path("segment.yaml"), add: true, path };
  const on = (member) => ({
    ...common,
    ring: "segment",
    payload: "tick",
    push: `push(&ring->${member}, record)`,
    pop: `pop(&ring->${member}, &record)`,
  });
  await importSchema(file, { ...on("orders"), topic: "Orders" });
  await importSchema(file, { ...on("fills[1]"), topic: "Fills" });
  const { yaml } = await importSchema(file, { ...common, region: "segment.state", seqlock: "seq", topic: "State" });
  const { Orders, Fills, State } = await generate(yaml);

  const ends = [await connect(Orders, { where: {} }), await connect(Fills, { where: {} })];
  const state = await State.open({ write: true });
  state.update((editor) => void (editor.mode = 3));
  state.close();
  ends.forEach(({ writer }, n) => writer.publish({ n: n + 7 }));
  expect(ends.map(({ reader }) => readAll(reader))).toEqual([[7], [8]]);
  const words = new Uint32Array(Uint8Array.from(here.read("segment")).buffer);
  expect([words.length, words[2], words[11], words[24]]).toEqual([32, 7, 3, 8]);
  await expect(openWriter(Fills, {})).rejects.toMatchObject({ code: "RING_BUSY" });
});
