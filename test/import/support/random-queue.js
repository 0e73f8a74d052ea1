// Random queues in C, as people write them. Each knows whether the layout language can describe it.
import { Dice } from "../../support/dice.js";

const PAYLOADS = [
  ["", 4],
  ["uint32_t triple;", 8],
  ["uint32_t triple; _Bool odd;", 12],
  ["uint64_t triple; _Bool odd; char text[5];", 24],
  ["double triple; uint16_t more[12];", 40],
];

const shuffled = (dice, items) =>
  items
    .map((item) => [dice.bits(32), item])
    .sort(([a], [b]) => Number(a - b))
    .map(([, item]) => item);

/** The parts that the families share. `N` is the capacity, and `DATA` the first slot or byte. */
class Parts {
  members = [];
  init = "";
  types = "";
  traits = [];

  constructor(dice, { bits = [16, 32, 64], mayWrap = false, capacities }) {
    this.dice = dice;
    this.bits = dice.pick(bits);
    this.wraps = mayWrap ? dice.pick([false, false, true, "twice"]) : false;
    this.isPowerOfTwo = (!this.wraps && this.bits < 64) || !dice.oneIn(3);
    this.capacity = capacities(this.isPowerOfTwo);
    this.isBig = dice.oneIn(8);
    this.traits.push(`${this.bits} bits`, `wraps ${this.wraps}`, ...(this.isBig ? ["big-endian"] : []));
  }

  sometimes(trait, oneIn = 4) {
    return this.dice.oneIn(oneIn) && this.traits.push(trait) > 0;
  }

  cursors(...names) {
    const align = this.dice.oneIn(3) ? "_Alignas(64) " : "";
    this.members.push(...names.map((name) => `${align}_Atomic cursor ${name};`));
  }

  /** Declares the struct around `count` elements of a type, each of which is `scale` of the cursors' units. */
  declare(element, size, { scale = 1, mayGuard = false } = {}) {
    const { dice, capacity, members } = this;
    const place = dice.pick(["first", "middle", "last", "flexible", "after"]);
    const guard = mayGuard && this.sometimes("guard slots", 6) ? 2 : 0;
    const holder = ["flexible", "after"].includes(place) ? dice.pick(["size", "mask", "none"]) : "none";
    this.traits.push(`data ${place}`, `holder ${holder}`);
    this.hasHolder = holder !== "none";
    if (this.hasHolder) members.push(`uint32_t ${holder};`);
    if (this.hasHolder) this.init = `r->${holder} = capacity - ${Number(holder === "mask")}; ${this.init}`;
    if (dice.oneIn(3)) {
      members.push("uint32_t magic;");
      this.init += " r->magic = 0x51554555;";
    }
    if (dice.oneIn(3)) members.push("char name[300];");
    const all = shuffled(dice, members);
    const array = `_Alignas(8) ${element} data[${place === "flexible" ? "" : capacity / scale + 2 * guard}];`;
    if (place !== "after") all.splice({ first: 0, middle: all.length >> 1 }[place] ?? all.length, 0, array);
    if (place === "flexible" && all.length === 1) all.unshift("uint32_t unused;");
    this.extra = ["flexible", "after"].includes(place) ? ((2 * capacity) / scale + 2 * guard) * size + 100 : 0;
    const swap = this.isBig ? `__builtin_bswap${this.bits}` : "";
    const span = { true: "N", twice: "(2 * N)" }[this.wraps];
    return `typedef uint${this.bits}_t cursor;
${this.types}
struct __attribute__((aligned(8))) ring { ${all.join(" ")} };
#define N ((uint64_t)${{ size: "r->size", mask: "r->mask + 1", none: capacity }[holder]})
#define DATA (${place === "after" ? `(${element} *)(r + 1)` : "r->data"} + ${guard})
#define GET(name) ((cursor)${swap}(r->name))
#define SET(name, value) (r->name = ${swap}((cursor)(value)))
#define PLUS(at, count) ((cursor)(${span ? `((at) + (count)) % ${span}` : "(at) + (count)"}))
#define BETWEEN(from, to) ((uint64_t)${span ? `(((to) + ${span} - (from)) % ${span})` : "(cursor)((to) - (from))"})`;
  }
}

const slotCounts = (dice) => (isPowerOfTwo) => dice.pick(isPowerOfTwo ? [4, 8, 16, 64, 1024] : [5, 6, 17, 100]);
const byteCounts = (dice) => (isPowerOfTwo) => dice.pick(isPowerOfTwo ? [1024, 4096] : [768, 1344]);

/** The two sides of a lossless ring with cursors. `need` is in their units, and `at` is where the record goes. */
function lossless(parts, limit) {
  const hasSeconds = parts.sometimes("two cursors on each side");
  const hasCaches = parts.sometimes("caches");
  parts.cursors(
    "head",
    "tail",
    ...(hasSeconds ? ["claim", "take"] : []),
    ...(hasCaches ? ["seen_head", "seen_tail"] : []),
  );
  const hasCount = parts.sometimes("statistics", 6);
  if (hasCount) parts.members.push("uint64_t pushes;");
  return {
    needsPop: hasSeconds || hasCaches,
    start: `const cursor head = GET(${hasSeconds ? "claim" : "head"});`,
    ensure: (need) =>
      (hasCaches ? `if (BETWEEN(GET(seen_tail), head) + ${need} > ${limit}) SET(seen_tail, GET(tail)); ` : "") +
      `if (BETWEEN(GET(${hasCaches ? "seen_tail" : "tail"}), head) + ${need} > ${limit}) return 0;` +
      (hasSeconds ? ` SET(claim, PLUS(head, ${need}));` : ""),
    publish: (need) =>
      `${hasSeconds ? "while (GET(head) != head) {} " : ""}SET(head, PLUS(head, ${need})); ${hasCount ? "r->pushes++;" : ""} return 1;`,
    begin:
      `cursor tail = GET(${hasSeconds ? "take" : "tail"}); const cursor old = tail;` +
      (hasCaches ? " if (GET(seen_head) == tail) SET(seen_head, GET(head));" : "") +
      ` if (GET(${hasCaches ? "seen_head" : "head"}) == tail) return 0;`,
    take: (need) => (hasSeconds ? `SET(take, PLUS(tail, ${need}));` : ""),
    release: (need) => `${hasSeconds ? "while (GET(tail) != old) {} " : ""}SET(tail, PLUS(tail, ${need}));`,
  };
}

function slotsByCursor(dice, size, flaw) {
  const parts = new Parts(dice, { mayWrap: true, capacities: slotCounts(dice) });
  const spare = Math.max(
    Number(parts.wraps === true),
    parts.sometimes("room left over") ? dice.pick([1, 2, parts.capacity >> 1]) : 0,
  );
  const hasLimit = spare > 0 && parts.sometimes("a limit in the header", 3);
  if (hasLimit) {
    parts.members.push("uint32_t limit;");
    parts.init += `r->limit = capacity - ${spare};`;
  }
  const sides = lossless(parts, hasLimit ? "r->limit" : `N - ${spare}`);
  const slot = `struct slot *const slot = &DATA[(@ + ${Number(parts.sometimes("from slot 1"))}) % N];`;
  const lead = dice.pick(["none", "none", "kind", "flag", "unused"]);
  parts.traits.push(`slots with ${lead}`);
  const before = { none: "", kind: "uint16_t kind;", flag: "_Atomic _Bool full;", unused: "uint64_t reserved;" }[lead];
  parts.types = `struct slot { ${before} struct record record; ${dice.oneIn(4) ? "char after[24];" : ""} };`;
  if (flaw === "a shared count") parts.members.push("_Atomic uint32_t count;");
  const count = (change) => (flaw === "a shared count" ? `r->count${change};` : "");
  const [write, publish] = [
    `slot->record = *record; ${{ kind: "slot->kind = 7;", flag: "slot->full = 1;" }[lead] ?? ""}`,
    sides.publish(1),
  ];
  return {
    parts,
    // Only a trial at half the capacity shows that a member gives it, and this much room cannot be left there.
    isPinned: spare > 2 || parts.capacity / 2 - spare < 2,
    needsPop: sides.needsPop || lead === "flag",
    declaration: parts.declare("struct slot", size + 40, { mayGuard: true }),
    push: `${flaw === "a shared count" ? "if (r->count == N) return 0;" : ""} ${sides.start} ${sides.ensure(1)} ${slot.replace("@", "head")} ${count("++")}
      ${flaw === "publishing first" ? publish.replace("return 1;", `${write} return 1;`) : write + publish}`,
    pop: `${sides.begin} ${slot.replace("@", "tail")} ${lead === "flag" ? "if (!slot->full) return 0;" : ""} ${sides.take(1)}
      ${lead === "kind" ? "if (slot->kind != 7) abort();" : ""} *record = slot->record; ${lead === "flag" ? "slot->full = 0;" : ""} ${count("--")} ${sides.release(1)} return 1;`,
  };
}

function overwritingSlots(dice, size, flaw) {
  const parts = new Parts(dice, { bits: [32, 64], capacities: slotCounts(dice) });
  const isEarly = flaw === "publishing first";
  if (flaw && !isEarly) parts.wraps = true;
  const claims = parts.sometimes("claimed", 2);
  const steps = ["DATA[head % N] = *record;", "SET(head, PLUS(head, 1));"];
  parts.cursors("head", ...(claims ? ["claim"] : []));
  return {
    parts,
    overwrites: true,
    declaration: parts.declare("struct record", size, { mayGuard: true }),
    push: `const cursor head = GET(head); ${claims ? "SET(claim, PLUS(head, 1));" : ""} ${(isEarly ? steps.reverse() : steps).join(" ")} return 1;`,
  };
}

function stampedParts(dice, size, isAfter) {
  const parts = new Parts(dice, { bits: [32, 64], capacities: slotCounts(dice) });
  const members = ["_Atomic cursor stamp;", "struct record record;"];
  parts.types = `struct ${dice.oneIn(3) ? "__attribute__((aligned(8)))" : ""} slot { ${(isAfter ? members.reverse() : members).join(" ")} };`;
  const stamp = (value) => `slot->stamp = ${parts.isBig ? `__builtin_bswap${parts.bits}` : ""}((cursor)(${value}));`;
  const is = (value) => `slot->stamp == ${parts.isBig ? `__builtin_bswap${parts.bits}` : ""}((cursor)(${value}))`;
  const first = (value) => `for (uint64_t n = 0; n < N; n++) { struct slot *const slot = &DATA[n]; ${stamp(value)} }`;
  return { parts, stamp, is, first, declare: () => parts.declare("struct slot", size + 16) };
}

function losslessStamps(dice, size, flaw) {
  const { parts, stamp, is, first, declare } = stampedParts(dice, size, flaw !== undefined);
  const kinds = [
    ["n + 1", "n", "n + N"],
    ["2 * n + 1", "2 * n", "2 * (n + N)"],
    ["2 * (n / N) + 1", "2 * (n / N)", "2 * (n / N) + 2"],
  ];
  const [ready, free, next] = dice.pick(parts.bits === 32 ? kinds.slice(0, 2) : kinds);
  parts.traits.push(`ready ${ready}`);
  parts.cursors("head", "tail");
  parts.init += first(free);
  const start = (cursor) => `const cursor n = GET(${cursor}); struct slot *const slot = &DATA[n % N];`;
  return {
    parts,
    needsPop: true,
    declaration: declare(),
    push: `${start("head")} if (!(${is(free)})) return 0; SET(head, n + 1); slot->record = *record; ${stamp(ready)} return 1;`,
    pop: `${start("tail")} if (!(${is(ready)})) return 0; SET(tail, n + 1); *record = slot->record; ${stamp(next)} return 1;`,
  };
}

function overwritingStamps(dice, size, flaw) {
  const { parts, stamp, first, declare } = stampedParts(dice, size, false);
  const kinds = [
    ["n + 1", "0"],
    ["2 * (n / N) + 2", "2 * (n / N) + 1"],
    ["n", "n - 1", "n - 1"],
    ["2 * n + 2", "2 * n + 1"],
    ["n + 1"],
  ];
  const [ready, busy, initial] = flaw ? ["n + 1"] : dice.pick(kinds);
  const isLate = flaw !== undefined || (busy !== undefined && parts.sometimes("a late counter", 2));
  parts.traits.push(`ready ${ready}, busy ${busy}`);
  // With a flaw, nothing in the ring says that a slot is being overwritten.
  if (flaw) parts.types += " static cursor own;";
  else parts.cursors("head");
  if (initial) parts.init += first(initial);
  const move = flaw ? "own++;" : "SET(head, n + 1);";
  return {
    parts,
    overwrites: true,
    declaration: declare(),
    push: `const cursor n = ${flaw ? "own" : "GET(head)"}; struct slot *const slot = &DATA[n % N]; ${isLate ? "" : move} ${busy ? stamp(busy) : ""}
      slot->record = *record; ${stamp(ready)} ${isLate ? move : ""} return 1;`,
  };
}

const COPY = `
#define COPY_IN(at, from, size) for (uint64_t n = 0; n < (size); n++) DATA[((at) + n) % N] = ((const unsigned char *)(from))[n]
#define COPY_OUT(to, at, size) for (uint64_t n = 0; n < (size); n++) ((unsigned char *)(to))[n] = DATA[((at) + n) % N]`;

function byteStream(dice) {
  const parts = new Parts(dice, { mayWrap: true, capacities: byteCounts(dice) });
  const sides = lossless(parts, `N - ${Number(parts.wraps === true)}`);
  return {
    parts,
    needsPop: sides.needsPop,
    declaration: parts.declare("unsigned char", 1) + COPY,
    push: `${sides.start} ${sides.ensure("length")} COPY_IN(head, record, length); ${sides.publish("length")}`,
    pop: `${sides.begin} ${sides.take("sizeof *record")} COPY_OUT(record, tail, sizeof *record); ${sides.release("sizeof *record")} return 1;`,
  };
}

function byteRecords(dice) {
  const overwrites = dice.oneIn(5);
  const parts = new Parts(dice, {
    bits: overwrites ? [32, 64] : undefined,
    mayWrap: !overwrites,
    capacities: byteCounts(dice),
  });
  const lengthBits = dice.pick([16, 32, 32, 64]);
  const ending = dice.pick(["sentinel", "zero", "field", "split"]);
  const hasType = ending === "field" || dice.oneIn(3);
  const headerSize = (lengthBits / 8) * (hasType ? 2 : 1);
  const align = dice.pick([headerSize, headerSize, 16, 32]);
  const bias = dice.oneIn(2) ? headerSize : 0;
  parts.traits.push(
    `length of ${lengthBits} bits + ${bias}`,
    ending,
    `align ${align}`,
    ...(hasType ? ["type"] : []),
    ...(overwrites ? ["overwriting"] : []),
  );
  parts.types = `struct frame { uint${lengthBits}_t length; ${hasType ? `uint${lengthBits}_t type;` : ""} };`;
  const claims = overwrites && parts.sometimes("claimed", 2);
  if (overwrites) parts.cursors("head", ...(claims ? ["claim"] : []));
  const sides = overwrites
    ? {
        start: "const cursor head = GET(head);",
        ensure: (need) => (claims ? `SET(claim, head + ${need});` : ""),
        publish: (need) => `SET(head, head + ${need}); return 1;`,
      }
    : lossless(parts, `N - ${Number(parts.wraps === true)}`);
  const marker = { sentinel: `(uint${lengthBits}_t)-1`, zero: "0" }[ending];
  const frameAt = (at) => `((struct frame *)&DATA[(${at}) % N])`;
  const mark = marker
    ? `${frameAt("head")}->length = ${marker};`
    : `${frameAt("head")}->length = gap - ${headerSize - bias}, ${frameAt("head")}->type = 9;`;
  const isPad = marker ? `${frameAt("tail")}->length == ${marker}` : `${frameAt("tail")}->type == 9`;
  const stride = (length) => `((${headerSize} + ${length} + ${align - 1}) / ${align} * ${align})`;
  return {
    parts,
    overwrites,
    needsPop: sides.needsPop,
    declaration: parts.declare("unsigned char", 1) + COPY,
    push: `${sides.start} const uint64_t stride = ${stride("length")}, gap = ${ending === "split" ? 0 : "N - head % N < stride ? N - head % N : 0"};
      ${sides.ensure("gap + stride")} ${ending === "split" ? "" : `if (gap) ${mark}`}
      ${frameAt("head + gap")}->length = length + ${bias}; ${hasType ? `${frameAt("head + gap")}->type = 3;` : ""}
      COPY_IN(head + gap + ${headerSize}, record, length); ${sides.publish("gap + stride")}`,
    pop:
      sides.begin &&
      `${sides.begin} ${ending === "split" ? "" : `if (${isPad}) { const uint64_t gap = N - tail % N; ${sides.take("gap")} ${sides.release("gap")} return pop(r, record); }`}
      const uint64_t length = ${frameAt("tail")}->length - ${bias}; if (length > sizeof *record) abort(); ${sides.take(stride("length"))}
      COPY_OUT(record, tail + ${headerSize}, length); ${sides.release(stride("length"))} return 1;`,
  };
}

function blocks(dice) {
  const parts = new Parts(dice, { bits: [32, 64], capacities: (isPowerOfTwo) => (isPowerOfTwo ? 128 : 96) });
  const sides = lossless(parts, "N");
  parts.types = "struct block { _Alignas(8) uint16_t size; uint16_t type; uint32_t user; };";
  return {
    parts,
    needsPop: sides.needsPop,
    declaration: parts.declare("struct block", 8),
    push: `${sides.start} const uint64_t count = (length + 15) / 8, gap = N - head % N < count ? N - head % N : 0; ${sides.ensure("gap + count")}
      if (gap) DATA[head % N].size = 0;
      struct block *const block = &DATA[(head + gap) % N]; block->size = length + 8; memcpy(block + 1, record, length); ${sides.publish("gap + count")}`,
    pop: `${sides.begin} struct block *const block = &DATA[tail % N]; const uint64_t count = block->size ? (block->size + 7) / 8 : N - tail % N;
      const int isPad = block->size == 0; ${sides.take("count")} if (!isPad) memcpy(record, block + 1, block->size - 8); ${sides.release("count")}
      return isPad ? pop(r, record) : 1;`,
  };
}

function committedByLength(dice) {
  const parts = new Parts(dice, { bits: [32, 64], capacities: byteCounts(dice) });
  const consumerClears = parts.sometimes("cleared by the consumer", 2);
  parts.cursors("head", "tail");
  parts.types =
    "struct frame { _Atomic int32_t length; int32_t type; };\n#define FRAME(at) ((struct frame *)&DATA[(at) % N])";
  return {
    parts,
    needsPop: true,
    declaration: parts.declare("unsigned char", 1),
    push: `const cursor head = GET(head); const uint64_t stride = (length + 15) & ~7, gap = N - head % N < stride ? N - head % N : 0;
      if (BETWEEN(GET(tail), head) + gap + stride + ${consumerClears ? 0 : 8} > N) return 0;
      ${consumerClears ? "" : "FRAME(head + gap + stride)->length = 0; if (gap) FRAME(0)->length = 0;"} SET(head, head + gap + stride);
      if (gap) FRAME(head)->type = -1, FRAME(head)->length = gap;
      FRAME(head + gap)->length = -(length + 8); FRAME(head + gap)->type = 3; memcpy(FRAME(head + gap) + 1, record, length);
      FRAME(head + gap)->length = length + 8; return 1;`,
    pop: `const cursor tail = GET(tail); const int32_t length = FRAME(tail)->length; if (length <= 0) return 0;
      const int isPad = FRAME(tail)->type == -1; if (!isPad) memcpy(record, FRAME(tail) + 1, length - 8);
      ${consumerClears ? "memset(FRAME(tail), 0, (length + 7) & ~7);" : ""} SET(tail, tail + ((length + 7) & ~7)); return isPad ? pop(r, record) : 1;`,
  };
}

/** Each family, and what may be wrong with it so that no layout describes it. */
const FAMILIES = [
  [slotsByCursor],
  [byteRecords],
  [losslessStamps],
  [overwritingStamps],
  [byteStream],
  [slotsByCursor, "a shared count", "publishing first"],
  [committedByLength],
  [overwritingSlots],
  [slotsByCursor],
  [blocks],
  [byteRecords],
  [overwritingStamps, "neither busy nor claimed"],
  [slotsByCursor],
  [losslessStamps, "the stamp comes last"],
  [overwritingSlots, "an index that cannot show a lap", "publishing first"],
];

/** The family follows from the seed, so that a few seeds in a row have several. */
export function randomQueue(seed) {
  const dice = new Dice(seed);
  const [family, ...flaws] = FAMILIES[seed % FAMILIES.length];
  const flaw = flaws.length > 0 ? dice.pick(flaws) : undefined;
  const [fields, size] = dice.pick(PAYLOADS);
  const { parts, declaration, push, pop, needsPop, isPinned, overwrites = false } = family(dice, size, flaw);
  const waits = !overwrites && parts.sometimes("a push that waits");
  const hidesPop = !pop || (!needsPop && !flaw && parts.sometimes("no pop"));
  const length = parts.sometimes("a typed push", 3) ? "" : ", sizeof record";
  const has = (field) => fields.includes(field);
  const source = `#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
struct record { uint32_t id; ${fields} };
${declaration}
static void init(struct ring *r, uint64_t capacity) { ${parts.init} }
static int try_push(struct ring *r, const struct record *record, uint64_t length) { ${push} }
static ${waits ? "void" : "int"} push(struct ring *r, const struct record *record${length && ", uint64_t length"}) {
  ${waits ? "while (!" : "return ("}try_push(r, record, ${length ? "length" : "sizeof *record"}))${waits ? dice.pick([" {}", " usleep(50);"]) : ";"}
}
static int pop(struct ring *r, struct record *record) { ${pop ?? "return 0;"} }
static struct record record_of(uint32_t id) { return (struct record){ id, ${has("triple") ? "3 * id," : ""} ${has("odd") ? "id & 1" : ""} }; }
static int is_record(struct record record, uint32_t id) { return record.id == id ${has("triple") ? "&& record.triple == 3 * id" : ""}; }
#define EXTRA ${parts.extra}
`;
  return {
    name: [family.name, flaw, ...parts.traits].filter(Boolean).join(", "),
    source,
    isDescribable: flaw === undefined,
    overwrites,
    capacity: parts.capacity,
    /** A live ring may be made with another capacity than the import saw. */
    otherCapacity: parts.hasHolder && !isPinned ? 2 * parts.capacity : undefined,
    options: {
      ring: "ring",
      payload: "record",
      init: `init(ring, ${parts.capacity})`,
      push: `push(ring, &record${length})`,
      pop: hidesPop ? undefined : "pop(ring, &record)",
      size: parts.extra > 0 ? parts.extra + 1024 : undefined,
      flags: [dice.pick(["-O0", "-O2"])],
    },
  };
}
