// Usage: feed produce|consume TOPIC NAME COUNT
//
// Prints "ready" once the ring is open. The producer waits for a reader, publishes COUNT records and shuts the ring down.
// The consumer checks each record, and prints how many it got and how much it lost. An error prints its code and message.
#include "feed.h"

#include <stdio.h>
#include <stdlib.h>

static feed_Sample make_Sample(uint32_t n) { return (feed_Sample){.n = n, .half = n / 2.0}; }
static bool is_Sample(const feed_Sample *sample) { return sample->half == sample->n / 2.0; }

static feed_Note make_Note(uint32_t n) { return (feed_Note){.n = n, .text = {"abcdefghijklm", n % 14}}; }
static bool is_Note(const feed_Note *note) {
  return note->text.length == note->n % 14 && memcmp(note->text.data, "abcdefghijklm", note->text.length) == 0;
}

static void check(layoutgen_status status, const layoutgen_ring *ring) {
  if (status >= 0) return;
  printf("%s %s\n", layoutgen_status_name(status), ring->error);
  exit(1);
}

static void opened(layoutgen_status status, const layoutgen_ring *ring) {
  check(status, ring);
  puts("ready");
  fflush(stdout);
}

// A flat record is lent by pointer, and a variable one is decoded into a struct.
#define LENT_Sample(name) const feed_Sample *name, **into = &name
#define LENT_Note(name) feed_Note decoded, *name = &decoded, *into = &decoded

#define RUN(Topic, Record)                                                                    \
  if (strcmp(argv[2], #Topic) == 0 && strcmp(argv[1], "produce") == 0) {                      \
    feed_##Topic##_writer writer;                                                             \
    opened(feed_##Topic##_open_writer(&writer, &options), &writer.ring);                      \
    check(layoutgen_wait_for_peer(&writer.ring, 60000), &writer.ring);                        \
    for (uint32_t n = 0; n < count; n++) {                                                    \
      const feed_##Record record = make_##Record(n);                                          \
      check(feed_##Topic##_publish(&writer, &record), &writer.ring);                          \
    }                                                                                         \
    check(layoutgen_shutdown(&writer.ring), &writer.ring);                                    \
    layoutgen_close(&writer.ring);                                                            \
  } else if (strcmp(argv[2], #Topic) == 0) {                                                  \
    feed_##Topic##_reader reader;                                                             \
    opened(feed_##Topic##_open_reader(&reader, &options), &reader.ring);                      \
    LENT_##Record(record);                                                                    \
    uint32_t got = 0, next = 0, may_skip = 0;                                                 \
    for (layoutgen_status status; (status = feed_##Topic##_read(&reader, into, 60000)) != LAYOUTGEN_FINISHED;) { \
      if (status == LAYOUTGEN_LAPPED) {                                                       \
        may_skip = 1;                                                                         \
        continue;                                                                             \
      }                                                                                       \
      check(status, &reader.ring);                                                            \
      if (status != LAYOUTGEN_OK || !is_##Record(record)) return 2;                           \
      if (record->n < next || (record->n > next && !may_skip)) return 3;                      \
      next = record->n + 1, may_skip = 0, got++;                                              \
    }                                                                                         \
    printf("%u %llu\n", got, (unsigned long long)reader.ring.lost);                           \
    layoutgen_close(&reader.ring);                                                            \
  }

int main(int argc, char **argv) {
  if (argc != 5) return 2;
  const layoutgen_options options = {.name = argv[3], .timeout_ms = 60000, .from = LAYOUTGEN_FROM_EARLIEST};
  const uint32_t count = (uint32_t)atoi(argv[4]);
  RUN(Samples, Sample)
  RUN(Notes, Note)
  RUN(Failing, Sample)
  RUN(Lossy, Sample)
  RUN(LossyNotes, Note)
}
