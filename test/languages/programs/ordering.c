// Usage: ordering <topic, or Snapshots or Changes for the table> <name> <count>
//
// Runs every end as a thread, for ThreadSanitizer. That follows addresses, so all ends must share one mapping.
//
// A reader that can be overwritten races with the writer by design, and throws a torn copy away. Those bytes are exempt, so
// each record also stands for a plain word of `notes`. The writer sets it before it publishes and the reader looks at it
// afterwards, with nothing but the protocol to order the two.
#include <stddef.h>
#include <sys/mman.h>

static void *mapping;

static void *map_once(size_t size, int file) {
  return mapping ? mapping : (mapping = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0));
}

#define mmap(at, size, access, flags, file, offset) ((void)(access), map_once(size, file))
#define munmap(at, size) (void)0
#include "ordering.h"

void AnnotateBenignRaceSized(const char *file, int line, const volatile void *start, size_t size, const char *why);

static uint64_t count, *notes;
static const char *name;

static void must(layoutgen_status status, const char *error) {
  if (status != LAYOUTGEN_OK) fprintf(stderr, "%s %s\n", layoutgen_status_name(status), error), _exit(2);
}

static uint64_t noted(uint64_t n) { return notes[n] = n; }

static uint64_t looked_up(uint64_t n) {
  assert(n > 0 && n <= count && notes[n] == n);
  return n;
}

static ordering_Cell cell(uint64_t n) { return (ordering_Cell){n, 2 * n}; }
static ordering_Note note(uint64_t n) { return (ordering_Note){n, {"abcdefghijklm", n % 14}}; }

static uint64_t in_cell(const ordering_Cell *cell) {
  assert(cell->twice == 2 * cell->n);
  return looked_up(cell->n);
}

static uint64_t in_note(ordering_Note note) {
  assert(note.text.length == note.n % 14 && memcmp(note.text.data, "abcdefghijklm", note.text.length) == 0);
  return looked_up(note.n);
}

/* Producer `index` of `step` writes every `step`th number, some alone and some in batches. */
#define RING(Topic, Record, make, Lent, number_in)                                                  \
  static void *write_##Topic(void *end) {                                                           \
    ordering_##Topic##_writer *writer = end;                                                        \
    uint64_t step = writer->ring.seat_count ? 2 : 1;                                                \
    for (uint64_t n = 1 + writer->ring.index, turn = 0; n <= count; n += step, turn++) {            \
      if (turn % 16 == 9) layoutgen_begin_batch(&writer->ring);                                     \
      Record record = make(noted(n));                                                               \
      must(ordering_##Topic##_publish(writer, &record), writer->ring.error);                        \
      if (turn % 16 == 15) layoutgen_end_batch(&writer->ring);                                      \
      if (turn % 16 == 0 && ordering_##Topic.on_overflow == LAYOUTGEN_DROP) usleep(20);             \
    }                                                                                               \
    layoutgen_end_batch(&writer->ring);                                                             \
    if (step == 1) layoutgen_shutdown(&writer->ring);                                               \
    return NULL;                                                                                    \
  }                                                                                                 \
  static void *read_##Topic(void *end) {                                                            \
    ordering_##Topic##_reader *reader = end;                                                        \
    uint64_t got = 0;                                                                               \
    for (Lent record; got < count;) {                                                               \
      layoutgen_status status = ordering_##Topic##_read(reader, &record, 60000);                    \
      if (status == LAYOUTGEN_FINISHED) break;                                                      \
      if (status == LAYOUTGEN_LAPPED) continue;                                                     \
      must(status, reader->ring.error);                                                             \
      got += number_in(record) > 0;                                                                 \
    }                                                                                               \
    puts(got == count ? "all" : got > 0 ? "some" : "none");                                         \
    return NULL;                                                                                    \
  }                                                                                                 \
  static void run_##Topic(void) {                                                                   \
    const layoutgen_topic *topic = &ordering_##Topic;                                               \
    static ordering_##Topic##_writer writers[2];                                                    \
    static ordering_##Topic##_reader readers[2];                                                    \
    int writer_count = 1 + topic->many_producers, reader_count = 1 + (topic->consumers != NULL);    \
    layoutgen_options options = {.name = name, .manual_heartbeat = true};                           \
    for (int n = 0; n < writer_count; n++) {                                                        \
      must(ordering_##Topic##_open_writer(&writers[n], &options), writers[n].ring.error);           \
    }                                                                                               \
    for (int n = 0; n < reader_count; n++) {                                                        \
      options.consumer = topic->consumers ? topic->consumers[n] : NULL;                             \
      must(ordering_##Topic##_open_reader(&readers[n], &options), readers[n].ring.error);           \
    }                                                                                               \
    const layoutgen_ring *ring = &readers[0].ring;                                                  \
    assert(ring->data == writers[0].ring.data);                                                     \
    if (topic->on_overflow == LAYOUTGEN_DROP) exempt(ring->data, ring->capacity * ring->unit);      \
    for (int n = 0; n < reader_count; n++) start(read_##Topic, &readers[n]);                        \
    for (int n = 0; n < writer_count; n++) start(write_##Topic, &writers[n]);                       \
  }

static pthread_t threads[4];
static int thread_count;

static void start(void *(*body)(void *), void *end) {
  if (pthread_create(&threads[thread_count++], NULL, body, end) != 0) _exit(2);
}

static void exempt(const void *bytes, size_t size) {
  AnnotateBenignRaceSized(__FILE__, __LINE__, bytes, size, "a torn copy is thrown away");
}

#define TOPICS(DO)                                                          \
  DO(Slots, ordering_Cell, cell, const ordering_Cell *, in_cell)            \
  DO(NamedSlots, ordering_Cell, cell, const ordering_Cell *, in_cell)       \
  DO(ManySlots, ordering_Cell, cell, const ordering_Cell *, in_cell)        \
  DO(LossySlots, ordering_Cell, cell, const ordering_Cell *, in_cell)       \
  DO(Frames, ordering_Note, note, ordering_Note, in_note)                   \
  DO(NamedFrames, ordering_Note, note, ordering_Note, in_note)              \
  DO(ManyFrames, ordering_Note, note, ordering_Note, in_note)               \
  DO(LossyFrames, ordering_Note, note, ordering_Note, in_note)

TOPICS(RING)

static void *write_table(void *end) {
  ordering_Table_table *writer = end;
  for (uint64_t n = 1; n <= count; n++) {
    ordering_Cell record = cell(noted(n));
    must(ordering_Table_store(writer, n % 4, &record), writer->table.error);
    if (n % 16 == 0) usleep(20);
  }
  return NULL;
}

static void *take_snapshots(void *end) {
  ordering_Table_table *reader = end;
  for (ordering_Cell record = {0, 0}; record.n != count;) {
    layoutgen_status status = ordering_Table_snapshot(reader, count % 4, &record);
    if (status != LAYOUTGEN_EMPTY) must(status, reader->table.error), in_cell(&record);
  }
  return puts("some"), NULL;
}

static void *follow_changes(void *end) {
  ordering_Table_table *reader = end;
  ordering_Cell record;
  uint64_t index;
  do must(ordering_Table_next_change(reader, &index, &record, 60000), reader->table.error);
  while (in_cell(&record) != count);
  return puts("some"), NULL;
}

static void run_table(void *(*read)(void *)) {
  static ordering_Table_table writer, reader;
  const layoutgen_table_options options = {.name = name, .update_timeout_ms = 60000};
  must(ordering_Table_open_writer(&writer, &options), writer.table.error);
  must(ordering_Table_open_reader(&reader, &options), reader.table.error);
  assert(reader.table.slots == writer.table.slots);
  for (int n = 0; n < 4; n++) exempt(layoutgen_record_in(layoutgen_slot_at(&reader.table, n)), ordering_Cell_SIZE);
  start(read, &reader);
  start(write_table, &writer);
}

#define CHOOSE(Topic, ...) \
  if (!strcmp(argv[1], #Topic)) run_##Topic();

int main(int argc, char **argv) {
  assert(argc == 4);
  name = argv[2];
  count = (uint64_t)atoll(argv[3]);
  notes = calloc(count + 1, sizeof *notes);
  TOPICS(CHOOSE)
  if (!strcmp(argv[1], "Snapshots")) run_table(take_snapshots);
  if (!strcmp(argv[1], "Changes")) run_table(follow_changes);
  while (thread_count > 0) pthread_join(threads[--thread_count], NULL);
}
