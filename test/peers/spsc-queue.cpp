// Usage: spsc-queue produce|consume PATH COUNT
//
// A boost::lockfree::spsc_queue of 100 updates in a file. Update n is { px: 3n, size: -n }.
// Constructs the queue unless the file is there, prints "ready", and exits after COUNT updates.
#include <boost/lockfree/spsc_queue.hpp>
#include <new>

#include "peer.h"

struct Update {
  int64_t px;
  int64_t size;
};

using Queue = boost::lockfree::spsc_queue<Update, boost::lockfree::capacity<100>>;

int main(int argc, char **argv) {
  if (argc != 4) FAIL("usage: spsc-queue produce|consume PATH COUNT");
  const bool producing = strcmp(argv[1], "produce") == 0;
  const bool exists = access(argv[2], F_OK) == 0;
  const auto count = static_cast<int64_t>(number(argv[3]));
  void *memory = open_file(argv[2], sizeof(Queue));
  Queue *queue = exists ? static_cast<Queue *>(memory) : new (memory) Queue;
  SAY("ready");

  for (int64_t n = 0; n < count; n++) {
    Update update{3 * n, -n};
    while (!(producing ? queue->push(update) : queue->pop(update))) sched_yield();
    if (update.px != 3 * n || update.size != -n) FAIL("update %" PRId64 " is wrong", n);
  }
}
