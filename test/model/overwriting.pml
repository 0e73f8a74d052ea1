/*
 * An overwriting byte ring, and a reader that copies a run and then checks the producer's reach.
 *
 * Each cell holds the position that it was written for, so a torn copy shows. The producer writes a pad and its record
 * before it publishes either, which is the furthest that a layout allows. Steps happen in program order: the protocol
 * needs only stores to follow stores and loads to follow loads, which is what its fences are for.
 */
#define CAPACITY 7
#define IN_FLIGHT 2
#define END (3 * CAPACITY)
#define PAD 100

#ifdef CLAIMED
#define REACH claimed
#else
#ifndef MARGIN
#define MARGIN (2 * IN_FLIGHT)
#endif
#define REACH (published + MARGIN)
#endif

byte cell[CAPACITY] = 255;
byte published, claimed;

active proctype producer() {
  byte head, size, pad, written;
  do
  :: head < END ->
    select (size : 1 .. IN_FLIGHT);
    pad = (CAPACITY - head % CAPACITY < size -> CAPACITY - head % CAPACITY : 0);
#ifndef CLAIM_LATE
    claimed = head + pad + size;
#endif
    if
    :: pad > 0 -> cell[head % CAPACITY] = PAD + head; head = head + pad
    :: else
    fi;
    for (written : 1 .. size) {
      cell[head % CAPACITY] = head;
      head++
    }
    claimed = head;
    published = head
  :: else -> break
  od
}

active proctype reader() {
  byte position, length, n;
  byte copy[CAPACITY];
end:
  do
  :: published > position ->
    length = published - position;
    length = (length > CAPACITY - position % CAPACITY -> CAPACITY - position % CAPACITY : length);
    for (n : 0 .. length - 1) {
      copy[n] = cell[position % CAPACITY + n]
    }
    if
#ifndef NO_RECHECK
    :: REACH > position + CAPACITY -> position = published
#endif
    :: else ->
      d_step {
        n = 0;
        do
        :: n < length && copy[n] != PAD + position + n -> assert(copy[n] == position + n); n++
        :: else -> break
        od;
        position = position + length
      }
#ifdef NEVER_DELIVERS
      assert(position <= 2 * CAPACITY)
#endif
    fi;
    d_step {
      for (n : 0 .. CAPACITY - 1) { copy[n] = 0 }
      length = 0
    }
  od
}
