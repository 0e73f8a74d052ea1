// Debian's queues, each imported from its own calls, and then run as another process that Node takes turns with.
import { existsSync } from "node:fs";
import { setImmediate } from "node:timers/promises";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { openReader, openWriter } from "../rings/support/ends.js";
import { generate } from "../support/generate.js";
import { start } from "../support/processes.js";
import { skipUnless } from "../support/tools.js";
import { COUNT } from "./support/rings.js";
import { project } from "./support/samples.js";

const DPDK = `${process.env.LAYOUTGEN_DPDK ?? ""}/usr/include`;
const SIZE = 16384;

const ck = (calls) => ({
  needs: "/usr/include/ck_ring.h",
  source: "#include <ck_ring.h>\nCK_RING_PROTOTYPE(tick, tick)",
  ring: "struct ck_ring",
  init: "ck_ring_init(ring, 64)",
  push: `CK_RING_ENQUEUE_${calls}(tick, ring, (struct tick *)(ring + 1), &record)`,
  pop: `CK_RING_DEQUEUE_${calls}(tick, ring, (struct tick *)(ring + 1), &record)`,
  layout: { slot_count: "mask + 1", rules: { spare: 1 }, cursors: calls === "MPSC" ? { claimed: { at: 68 } } : {} },
});

const dpdk = (flags, count) => ({
  needs: `${DPDK}/dpdk/rte_ring.h`,
  source: "#include <rte_ring.h>",
  flags: [`-I${DPDK}/dpdk`, `-I${DPDK}/x86_64-linux-gnu/dpdk`, "-mssse3", "-O2", "-l:librte_ring.so.23"],
  ring: "struct rte_ring",
  init: `rte_ring_init(ring, "ticks", ${count}, ${flags})`,
  push: "rte_ring_enqueue_elem(ring, &record, sizeof(record)) == 0",
  pop: "rte_ring_dequeue_elem(ring, &record, sizeof(record)) == 0",
  layout: { max_records: "capacity", cursors: { claimed: {}, taken: {} }, rules: { owner_creates: true } },
});

const LIBRARIES = {
  "Boost's spsc_queue": {
    needs: "/usr/include/boost/lockfree/spsc_queue.hpp",
    extension: "cpp",
    source: `#include <boost/lockfree/spsc_queue.hpp>
      using Queue = boost::lockfree::spsc_queue<tick, boost::lockfree::capacity<100>>;`,
    ring: "Queue",
    init: "new (ring) Queue",
    push: "ring->push(record)",
    pop: "ring->pop(record)",
    layout: { slot_count: 101, cursors: { published: { wraps: true } } },
  },
  "Concurrency Kit's ring with one producer": ck("SPSC"),
  "Concurrency Kit's ring with many": ck("MPSC"),
  "JACK's ringbuffer": {
    needs: "/usr/include/jack/ringbuffer.h",
    source: "#include <jack/ringbuffer.h>",
    flags: ["-ljack"],
    ring: "jack_ringbuffer_t",
    init: "ring->buf = (char *)(ring + 1), ring->size = 1024, ring->size_mask = 1023",
    push: "jack_ringbuffer_write_space(ring) >= sizeof record && jack_ringbuffer_write(ring, (char *)&record, sizeof record)",
    pop: "jack_ringbuffer_read(ring, (char *)&record, sizeof record)",
    layout: { buffer_size: ["size", "size_mask + 1"], cursors: { published: { unit: "bytes", wraps: true } } },
  },
  "DPDK's ring": dpdk("0", 64),
  "DPDK's ring of an exact size": dpdk("RING_F_SP_ENQ | RING_F_SC_DEQ | RING_F_EXACT_SZ", 100),
};

const header = ({ source }) =>
  `#include <stdint.h>\nstruct tick { uint32_t id; double price; char symbol[8]; };\n${source}\n`;

/** It pushes or pops a batch of ticks for each letter on its input. */
const owner = ({ ring, init, push, pop }) => `#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>
int main(int count, char **arguments) {
  const int file = open(arguments[1], O_RDWR | O_CREAT, 0600);
  if (ftruncate(file, ${SIZE}) != 0) return 2;
  ${ring} *ring = (${ring} *)mmap(NULL, ${SIZE}, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  ${init};
  for (int letter; puts("ready"), fflush(stdout), (letter = getchar()) != EOF;) {
    for (uint32_t id = 0; id < ${COUNT}; id++) {
      struct tick record = {letter == 'w' ? id : 0, id / 4.0, "IBM"};
      if (letter == 'w') while (!(${push})) usleep(20);
      else while (!(${pop})) usleep(20);
      if (record.id != id || record.price != id / 4.0) return 1;
    }
  }
}`;

test.for(Object.keys(LIBRARIES))("%s is found from its own calls", async (name, context) => {
  const library = LIBRARIES[name];
  const { needs, extension = "c", ring, init, push, pop, flags = [], layout } = library;
  skipUnless(context, existsSync(needs), `${needs} is not installed`);
  const [file, program] = [`queue.${extension}`, `owner.${extension}`];
  const here = project({ [file]: header(library), [program]: header(library) + owner(library) });
  const code = ["--init", init, "--push", push, "--pop", pop, "--size", String(SIZE)];
  const yaml = await here.import([file, "--strict", "--ring", ring, "--payload", "tick", ...code, "--", ...flags]);
  expect(parse(yaml).ring_layouts.RingLayout).toMatchObject(layout);

  const { Ring } = await generate(yaml);
  const path = here.path("ring");
  await here.exec(extension === "c" ? "cc" : "c++", program, "-o", "owner", ...flags);
  const peer = start(here.path("owner"), [path]);
  await peer.printed("ready");
  const ticks = Array.from({ length: COUNT }, (_, id) => ({ id, price: id / 4, symbol: "IBM" }));
  for (const round of [1, 2]) {
    const { reader, losses } = await openReader(Ring, { path });
    const read = [];
    peer.child.stdin.write("w");
    await reader.subscribe(
      ({ id, price, symbol }) => void (read.push({ id, price, symbol }) === COUNT && reader.close()),
    );
    expect([read, losses]).toEqual([ticks, []]);

    const writer = await openWriter(Ring, { path });
    peer.child.stdin.write("r");
    for (const tick of ticks) while (!writer.tryPublish(tick) && peer.child.exitCode === null) await setImmediate();
    writer.close();
    await peer.printed("ready\n".repeat(2 * round + 1));
  }
  peer.child.stdin.end();
  await peer.succeeded();
});

test("JACK's own allocation keeps the slots behind a pointer, and is refused as such", async (context) => {
  const { needs, ring, push, flags, ...library } = LIBRARIES["JACK's ringbuffer"];
  skipUnless(context, existsSync(needs), `${needs} is not installed`);
  const call = ["--ring", ring, "--payload", "tick", "--init", "*ring = *jack_ringbuffer_create(1024)", "--push", push];
  await expect(project({ "queue.c": header(library) }).import(["queue.c", ...call, "--", ...flags])).rejects.toThrow(
    "keeps its slots behind the pointer buf",
  );
});
