/*
 * A ring with `commit: length` and `producers: many`. A frame is a length cell and a payload cell. Producer 0 may die
 * between any two steps, and the consumer then calls `unblock` when that producer's claim holds it up.
 */
#define CAPACITY 5
#define FRAME 2
#define RECORDS 3
#define PAD 100
#define NONE 255
#define AT(position) cell[(position) % CAPACITY]
#define MAY_DIE if :: id == 0 -> goto finish :: skip fi

/* Two claims in a row that have no length yet look like one. */
#ifndef IS_SAFE
#define IS_SAFE !(is_unmarked[0] && is_unmarked[1])
#endif

short cell[CAPACITY];
byte claimed, consumed;

/* What only the check, or the user who calls `unblock`, knows. */
byte committed[2];
byte open_claim[2] = NONE;
bool is_unmarked[2], has_ended[2];

active [2] proctype producer() {
  byte id = _pid, head, size;
  do
  :: committed[id] < RECORDS ->
    head = claimed;
    size = (CAPACITY - head % CAPACITY < FRAME -> CAPACITY - head % CAPACITY : FRAME);
    head + size <= consumed + CAPACITY;
    if
    :: atomic {
#ifndef NO_COMPARE
        claimed == head ->
#endif
        claimed = head + size; open_claim[id] = head; is_unmarked[id] = true
      }
      MAY_DIE;
      atomic { AT(head) = -size; is_unmarked[id] = false }
      MAY_DIE;
      if
      :: size < FRAME -> atomic { AT(head) = PAD + size; open_claim[id] = NONE }
      :: else ->
#ifdef COMMIT_EARLY
        AT(head) = size;
#endif
        AT(head + 1) = 10 * id + committed[id] + 1;
        MAY_DIE;
        atomic { AT(head) = size; committed[id]++; open_claim[id] = NONE }
      fi
    :: else
    fi
  :: else -> break
  od;
finish:
  has_ended[id] = true
}

inline unblock() {
  most = (most > CAPACITY - consumed % CAPACITY -> CAPACITY - consumed % CAPACITY : most);
  size = (AT(consumed) < 0 -> -AT(consumed) : 1);
  do
  :: AT(consumed) == 0 && size < most && AT(consumed + size) == 0 -> size++
  :: else -> break
  od;
  AT(consumed) = PAD + size
}

active proctype consumer() {
  byte seen[2], size, most, n;
  do
  :: AT(consumed) > 0 ->
    size = AT(consumed) % PAD;
    if
    :: AT(consumed) < PAD ->
      n = AT(consumed + 1);
      assert(n % 10 == seen[n / 10] + 1);
      seen[n / 10]++
    :: else
    fi;
#ifndef NO_CLEAR
    for (n : 0 .. size - 1) { AT(consumed + n) = 0 }
#endif
    consumed = consumed + size
#ifndef NO_UNBLOCK
  :: atomic { has_ended[0] && open_claim[0] == consumed && AT(consumed) <= 0 && IS_SAFE -> most = claimed - consumed }
    unblock()
#endif
  :: has_ended[0] && has_ended[1] && consumed == claimed -> break
  od;
  assert(seen[0] == committed[0] && seen[1] == RECORDS)
}
