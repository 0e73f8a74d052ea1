// Usage: end VERSION TOPIC NAME
//
// One end of a ring, which answers each line of its input with a line: a status, and then a record or a message.
// Records are in hex, and times in milliseconds.
//
//   open writer|replacer|reader|creator|observer [CONSUMER]
//   (a reader may also be `latest`, or `patient` to wait for the ring)
//   put RECORD, try RECORD, forward BYTES, try-forward BYTES,
//   get TIMEOUT, begin, end, drain TIMEOUT, alive, lost, lag, release, shutdown, evict CONSUMER, close, unroot
//
// It also takes the commands of processes.h. For TOPIC "Top" it is an end of that table, with open, put, get and close.
#include "newer.h"
#include "older.h"
#include "processes.h"

static char command[16], argument[4096], consumer[64];
static uint8_t bytes[2048];

static bool is(const char *text, const char *word) { return strcmp(text, word) == 0; }

static bool next_command(void) {
  char line[4200];
  do {
    argument[0] = consumer[0] = '\0';
    if (!fgets(line, sizeof line, stdin) || sscanf(line, "%15s %4095s %63s", command, argument, consumer) < 1) return false;
  } while (manage_processes(command));
  return true;
}

static size_t from_hex(void) {
  size_t length = strlen(argument) / 2;
  for (size_t n = 0; n < length; n++) sscanf(argument + 2 * n, "%2hhx", &bytes[n]);
  return length;
}

static layoutgen_options options_for(const char *name) {
  return (layoutgen_options){.name = name,
                             .peer_timeout_ms = 1000,
                             .consumer = consumer[0] ? consumer : NULL,
                             .from = is(argument, "latest") ? LAYOUTGEN_FROM_LATEST : LAYOUTGEN_FROM_DEFAULT,
                             .timeout_ms = is(argument, "patient") ? 60000 : 0,
                             .observe = is(argument, "observer"),
                             .create = is(argument, "creator"),
                             .replace = is(argument, "replacer")};
}

static layoutgen_status obey(layoutgen_ring *ring) {
  if (is(command, "shutdown")) return layoutgen_shutdown(ring);
  if (is(command, "drain")) return layoutgen_wait_until_drained(ring, atoi(argument));
  if (is(command, "unroot") && getuid() == 0 && setuid(65534) != 0) exit(2);
  if (is(command, "begin")) layoutgen_begin_batch(ring);
  if (is(command, "end")) layoutgen_end_batch(ring);
  if (is(command, "close")) layoutgen_close(ring);
  if (is(command, "alive")) sprintf(ring->error, "%s", layoutgen_is_peer_alive(ring) ? "true" : "false");
  if (is(command, "release")) layoutgen_release(ring);
  if (is(command, "lag")) sprintf(ring->error, "%" PRIu64, layoutgen_lag(ring));
  if (is(command, "lost")) sprintf(ring->error, "%" PRIu64, ring->lost);
  return LAYOUTGEN_OK;
}

// A flat record is lent by pointer, and any other is decoded into a struct.
#define LENT_FLAT(Record) const Record *record, **into = &record
#define LENT_VARIABLE(Record) Record decoded, *record = &decoded, *into = &decoded

#define SERVE(Topic, Record, LENT)                                                       \
  static void serve_##Topic(const char *name) {                                          \
    static Topic##_writer writer;                                                        \
    static Topic##_reader reader;                                                        \
    for (layoutgen_ring *ring = &writer.ring; next_command(); fflush(stdout)) {          \
      layoutgen_options options = options_for(name);                                     \
      layoutgen_status status;                                                           \
      size_t length = 0;                                                                 \
      ring->error[0] = '\0';                                                             \
      if (is(command, "open")) {                                                         \
        bool writes = is(argument, "writer") || options.replace;                         \
        ring = writes ? &writer.ring : &reader.ring;                                     \
        status = writes ? Topic##_open_writer(&writer, &options) : Topic##_open_reader(&reader, &options); \
      } else if (is(command, "put") || is(command, "try")) {                             \
        Record record;                                                                   \
        if (Record##_decode(&record, bytes, from_hex()) != LAYOUTGEN_OK) exit(2);        \
        status = (is(command, "put") ? Topic##_publish : Topic##_try_publish)(&writer, &record); \
      } else if (is(command, "forward") || is(command, "try-forward")) {                 \
        status = (is(command, "forward") ? Topic##_publish_bytes : Topic##_try_publish_bytes)(&writer, bytes, from_hex()); \
      } else if (is(command, "get")) {                                                   \
        LENT(Record);                                                                    \
        status = Topic##_read(&reader, into, atoi(argument));                            \
        if (status == LAYOUTGEN_OK) Record##_encode(record, bytes, length = Record##_encoded_size(record)); \
      } else {                                                                           \
        status = is(command, "evict") ? layoutgen_evict(&Topic, argument, &options) : obey(ring); \
      }                                                                                  \
      printf("%s %s", layoutgen_status_name(status), length ? "" : ring->error);         \
      for (size_t n = 0; n < length; n++) printf("%02x", bytes[n]);                      \
      puts("");                                                                          \
    }                                                                                    \
  }

#define TOPICS(DO, version)                   \
  DO(version##_Plain, version##_Quote, LENT_FLAT)     \
  DO(version##_Lossy, version##_Quote, LENT_FLAT)     \
  DO(version##_Quotes, version##_Quote, LENT_FLAT)    \
  DO(version##_Orders, version##_Quote, LENT_FLAT)    \
  DO(version##_Notes, version##_Note, LENT_VARIABLE)  \
  DO(version##_Events, version##_Event, LENT_VARIABLE)

TOPICS(SERVE, older)
TOPICS(SERVE, newer)

static void serve_table(const char *name) {
  static older_Top_table top;
  for (; next_command(); fflush(stdout)) {
    const layoutgen_table_options options = {.name = name};
    layoutgen_status status = LAYOUTGEN_OK;
    older_Quote quote;
    top.table.error[0] = '\0';
    if (is(command, "open")) status = (is(argument, "writer") ? older_Top_open_writer : older_Top_open_reader)(&top, &options);
    if (is(command, "put") && older_Quote_decode(&quote, bytes, from_hex()) == LAYOUTGEN_OK) status = older_Top_store(&top, 0, &quote);
    if (is(command, "get") && (status = older_Top_snapshot(&top, 0, &quote)) == LAYOUTGEN_OK) sprintf(top.table.error, "%u", quote.n);
    if (is(command, "close")) layoutgen_close_table(&top.table);
    printf("%s %s\n", layoutgen_status_name(status), top.table.error);
  }
}

#define CHOOSE(Topic, Record, LENT) \
  if (is(topic, #Topic)) serve_##Topic(argv[3]);

int main(int argc, char **argv) {
  char topic[64];
  if (argc != 4) return 2;
  snprintf(topic, sizeof topic, "%s_%s", argv[1], argv[2]);
  if (is(argv[2], "Top")) serve_table(argv[3]);
  TOPICS(CHOOSE, older)
  TOPICS(CHOOSE, newer)
}
