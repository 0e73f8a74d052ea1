// A queue and a mailbox whose ends sleep, with no time limit, so that one missed wake stops them for good.
//
// Usage: commands ROLE BELL PATH COUNT [COMMAND...]
//   consume, produce   one end of the queue
//   obey, command      one end of the mailbox, where each command is answered
//   watch, flood       the same with no answers and no sleep. Joints must never be older than the number beside them
// BELL is word, count, flag, semaphore or eventfd. COMMAND is started with the eventfd as descriptor 9.
#include <linux/futex.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <sys/eventfd.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "peer.h"

enum { SLOTS = 8, JOINTS = 32, EVENTS = 9 };
typedef _Atomic uint32_t word;

struct bell {
  word signal, waiters;
  sem_t semaphore;
};

struct queue {
  word head, tail;
  struct bell records, room;
  uint64_t slots[SLOTS];
};

// Stores in the order of addresses would put `ready` before the joints, and loads in that order `last` after them.
struct mailbox {
  word ready, done;
  volatile double joints[JOINTS];
  _Atomic uint64_t last;
  struct bell bell;
};

static const char *kind;
static long woken;
static int is(const char *name) { return strcmp(kind, name) == 0; }

static void futex_wait(word *at, uint32_t value) { syscall(SYS_futex, at, FUTEX_WAIT, value, NULL, NULL, 0); }
static void futex_wake(word *at) { woken += syscall(SYS_futex, at, FUTEX_WAKE, 1, NULL, NULL, 0); }

// Returns once `moving` is no longer `seen`.
static void await(word *moving, uint32_t seen, struct bell *bell, int has_events) {
  if (is("semaphore")) {
    while (sem_wait(&bell->semaphore) != 0) continue;
    if (*moving == seen) FAIL("a post came with nothing behind it");
  }
  while (*moving == seen) {
    const uint32_t signal = bell->signal;
    eventfd_t events;
    if (is("flag")) {
      bell->signal = 1;
      if (*moving == seen) futex_wait(&bell->signal, 1);
      continue;
    }
    bell->waiters++;
    if (*moving != seen) {
    } else if (is("count")) futex_wait(&bell->signal, signal);
    else if (is("eventfd") && has_events) eventfd_read(EVENTS, &events);
    else futex_wait(moving, seen);
    bell->waiters--;
  }
}

static void ring(word *moving, struct bell *bell, int has_events) {
  if (is("count")) bell->signal++;
  if (is("semaphore")) sem_post(&bell->semaphore);
  else if (is("flag")) atomic_exchange(&bell->signal, 0) == 1 ? futex_wake(&bell->signal) : (void)0;
  else if (bell->waiters == 0) return;
  else if (is("eventfd") && has_events) woken += eventfd_write(EVENTS, 1) == 0;
  else futex_wake(is("count") ? &bell->signal : moving);
}

// Now and then, lets the other end fall asleep.
static void dawdle(uint32_t n) {
  if (n % 32 == 1) usleep(3000);
}

static uint64_t stale_joints(struct mailbox *box, uint64_t number) {
  uint64_t stale = 0;
  for (int joint = JOINTS - 1; joint >= 0; joint--) stale += box->joints[joint] < (double)(number + joint);
  return stale;
}

static void set_joints(struct mailbox *box, uint64_t number) {
  for (int joint = 0; joint < JOINTS; joint++) box->joints[joint] = (double)(number + joint);
}

int main(int argc, char **argv) {
  if (argc < 5) FAIL("usage: commands ROLE BELL PATH COUNT [COMMAND...]");
  const char *role = argv[1];
  const int is_queue = !strcmp(role, "consume") || !strcmp(role, "produce");
  const uint32_t count = number(argv[4]);
  kind = argv[2];
  void *memory = create_file(argv[3], is_queue ? sizeof(struct queue) : sizeof(struct mailbox));
  struct queue *queue = memory;
  struct mailbox *box = memory;
  struct bell *bell = is_queue ? &queue->records : &box->bell;
  sem_init(&bell->semaphore, 1, 0);
  if (is_queue) sem_init(&queue->room.semaphore, 1, SLOTS);
  if (argc > 5 && dup2(eventfd(0, 0), EVENTS) == EVENTS && fork() == 0) return execv(argv[5], argv + 5);
  SAY("ready");

  uint64_t wrong = 0;
  if (!strcmp(role, "watch")) {
    for (uint32_t seen = 0; seen < count;) {
      if ((seen = box->ready) > 0) wrong += stale_joints(box, seen);
    }
  } else if (!strcmp(role, "flood")) {
    for (uint64_t n = 1; box->done == 0; n++) {
      set_joints(box, n);
      atomic_store_explicit(&box->last, n, memory_order_release);
    }
  } else {
    for (uint32_t n = 1; n <= count; n++) {
      dawdle(n);
      if (!strcmp(role, "consume")) {
        await(&queue->head, n - 1, bell, 1);
        wrong += queue->slots[(n - 1) % SLOTS] != n;
        queue->tail = n;
        ring(&queue->tail, &queue->room, 0);
      } else if (!strcmp(role, "produce")) {
        await(&queue->tail, n - 1 - SLOTS, &queue->room, 0);
        queue->slots[(n - 1) % SLOTS] = n;
        queue->head = n;
        ring(&queue->head, bell, 1);
      } else if (!strcmp(role, "obey")) {
        await(&box->ready, n - 1, bell, 1);
        wrong += stale_joints(box, n);
        box->done = n;
        futex_wake(&box->done);
      } else {
        set_joints(box, n);
        box->ready = n;
        ring(&box->ready, bell, 1);
        while (box->done != n) futex_wait(&box->done, n - 1);
      }
    }
  }
  int status = 0;
  if (argc > 5) wait(&status);
  SAY("{\"wrong\":%" PRIu64 ",\"woken\":%ld}", wrong, woken);
  return status != 0;
}
