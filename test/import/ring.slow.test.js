// Rings whose code is not run, and whose parts are named.
import { expect, test } from "vitest";
import { parse } from "yaml";
import { generate } from "../support/generate.js";
import { start } from "../support/processes.js";
import { scratchRing } from "../support/scratch.js";
import { answered, COUNT, expectEveryTick } from "./support/rings.js";
import { project } from "./support/samples.js";

/** A producer that maps `struct ring` and 4096 more bytes, runs `setUp`, and then `push` for each tick `t`. */
const producer = ({ ring, setUp = "", push }) => `#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
struct tick { uint32_t id; double price; };
${ring}
int main(int argc, char **argv) {
  int fd = open(argv[1], O_CREAT | O_RDWR, 0600);
  if (ftruncate(fd, sizeof(struct ring) + 4096)) return 1;
  struct ring *r = mmap(0, sizeof *r + 4096, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
  ${setUp}
  puts("ready");
  fflush(stdout);
  for (uint32_t n = 0; n < ${COUNT}; n++) {
    struct tick t = {n, n / 4.0};
    ${push}
  }
}`;

const CURSORS = "--published head --consumed tail";

const RINGS = {
  "counters that follow the slots": {
    options: CURSORS,
    ring: "struct ring { uint32_t magic; struct tick slots[64]; _Alignas(64) _Atomic uint64_t head, tail; };",
    push: "while (n - r->tail == 64) usleep(50); r->slots[n % 64] = t; r->head++;",
  },
  "indexes in padded structs": {
    options: CURSORS,
    ring: `struct index { _Atomic uint32_t value; char pad[60]; };
      struct ring { struct index head, tail; struct tick slots[100]; };`,
    push: "while ((n + 1) % 100 == r->tail.value) usleep(50); r->slots[n % 100] = t; r->head.value = (n + 1) % 100;",
  },
  "a flexible array with a mask": {
    options: CURSORS,
    ring: "struct ring { uint32_t mask; _Atomic uint32_t head, tail; struct tick slots[]; };",
    setUp: "r->mask = 31;",
    push: "while (n - r->tail == 32) usleep(50); r->slots[n & 31] = t; r->head++;",
  },
  "slots after the struct": {
    options: `${CURSORS} --payload tick`,
    ring: "struct ring { char name[64]; _Atomic uint64_t head, tail; uint64_t capacity; };",
    setUp: "r->capacity = 50;",
    push: "while (n - r->tail == 50) usleep(50); ((struct tick *)(r + 1))[n % 50] = t; r->head++;",
  },
  "bytes that are storage for one spare slot and 64 others, all in unions": {
    options: `${CURSORS} --payload tick`,
    ring: `union line { _Atomic uint64_t index; char padding[64]; };
      struct ring { union line head, tail; union { char bytes[65 * sizeof(struct tick)]; double align; } storage; };`,
    push: `while ((n + 1) % 65 == r->tail.index) usleep(50);
      ((struct tick *)r->storage.bytes)[n % 65] = t; r->head.index = (n + 1) % 65;`,
  },
  "records behind their lengths": {
    options: `${CURSORS} --payload note`,
    ring: `struct note { uint32_t id; double price; char text[]; };
      struct ring { _Atomic uint64_t head, tail; unsigned char data[1024]; };`,
    push: `uint64_t at = r->head, gap = 1024 - at % 1024 < 24 ? 1024 - at % 1024 : 0;
      while (at + gap + 24 - r->tail > 1024) usleep(50);
      if (gap) memset(r->data + at % 1024, 0xff, 4);
      memcpy(r->data + (at += gap) % 1024, &(uint32_t){sizeof t}, 4);
      memcpy(r->data + at % 1024 + 4, &t, sizeof t);
      r->head = at + 24;`,
  },
  "stamped slots": {
    options: "--stamp seq --claimed head --consumed tail",
    ring: `struct cell { _Atomic uint32_t seq; struct tick data; };
      struct ring { struct cell cells[16]; _Atomic uint32_t head, tail; };`,
    setUp: "for (int i = 0; i < 16; i++) r->cells[i].seq = i;",
    push: "struct cell *c = &r->cells[r->head++ % 16]; while (c->seq != n) usleep(50); c->data = t; c->seq = n + 1;",
  },
  "slots that take turns": {
    options: "--stamp turn --claimed head --consumed tail",
    ring: `struct slot { _Alignas(64) _Atomic uint64_t turn; struct tick data; };
      struct ring { struct slot slots[10]; _Atomic uint64_t head, tail; };`,
    push: `struct slot *s = &r->slots[r->head++ % 10];
      while (s->turn != n / 10 * 2) usleep(50); s->data = t; s->turn = n / 10 * 2 + 1;`,
  },
  "stamps among a record's own fields, and no cursor": {
    options: "--stamp seq",
    ring: "struct event { _Atomic uint64_t seq; uint32_t id; double price; }; struct ring { struct event all[4096]; };",
    push: "r->all[n].id = t.id; r->all[n].price = t.price; r->all[n].seq = n + 1;",
    reading: { from: "earliest" },
  },
  "slots with the record inside, beside a larger ring in one segment": {
    options: "--published orders.head --consumed orders.tail --payload tick",
    ring: `struct cell { uint64_t reserved; struct tick data; };
      struct ring { struct tick history[4096]; struct { _Atomic uint64_t head, tail; struct cell cells[16]; } orders; };`,
    push: "while (n - r->orders.tail == 16) usleep(50); r->orders.cells[n % 16].data = t; r->orders.head++;",
  },
  "one cursor": {
    options: "--published head",
    ring: "struct ring { _Atomic uint64_t head; struct tick slots[4096]; };",
    push: "r->slots[n] = t; r->head++;",
    reading: { from: "earliest" },
  },
};

test.for(Object.keys(RINGS))("a C ring of %s is read once its questions are answered", async (kind) => {
  const { options, reading } = RINGS[kind];
  const here = project({ "ring.c": producer(RINGS[kind]) });
  const { name, path } = scratchRing();
  await here.exec("cc", "ring.c", "-o", "producer");
  const yaml = await here.import(["ring.c", "--ring", "ring", "--name", name, ...options.split(" ")]);
  await expect(generate(yaml)).rejects.toThrow("data_at of RingLayout is only assumed");
  const { Ring } = await generate(answered(yaml));
  const running = start(here.path("producer"), [path]);
  await running.printed("ready");
  await expectEveryTick(await Ring.openReader(reading));
  await running.succeeded();
});

test.for([
  ["a flexible array with a mask", ["wraps", "data_at", "slot_count"]],
  ["records behind their lengths", ["wraps", "data_at", "unit", "framing"]],
  ["stamped slots", ["data_at", "stamp"]],
  ["one cursor", ["wraps", "data_at", "in_flight"]],
])("of %s, %j are assumed, each with its question, and --strict refuses that", async ([kind, assumed]) => {
  const here = project({ "ring.c": producer(RINGS[kind]) });
  const call = ["ring.c", "--ring", "ring", ...RINGS[kind].options.split(" ")];
  const yaml = await here.import(call);
  expect(parse(yaml).ring_layouts.RingLayout.assumed).toEqual(assumed);
  for (const key of assumed) expect(yaml).toMatch(new RegExp(`# ${key}: .*\\?`));
  await expect(here.import([...call, "--strict"])).rejects.toMatchObject({ code: "STRICT" });
});

test.for([
  ["--published haed", 'ring has no member "haed"; did you mean "head"?'],
  ["--published flags", '"flags" must be an integer of 16, 32 or 64 bits'],
  ["--published head --consumed head", '"head" has another role'],
  ["--published head --data head", '"head" is not an array'],
  ["--stamp last", 'nothing follows "last", and a stamp must come before its record'],
])("--ring with %s is refused with its cause", async ([options, message]) => {
  const here = project({ "ring.h": "struct ring { long head; char flags; struct { int id, last; } slots[4]; };" });
  await expect(here.import(["ring.h", "--ring", "ring", ...options.split(" ")])).rejects.toThrow(message);
});
