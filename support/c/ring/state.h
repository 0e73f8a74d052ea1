/* ---- Options and state ---- */

/** A time-out that never passes. */
#define LAYOUTGEN_FOREVER (-1)

typedef enum layoutgen_from { LAYOUTGEN_FROM_DEFAULT, LAYOUTGEN_FROM_EARLIEST, LAYOUTGEN_FROM_LATEST } layoutgen_from;

/** Zero is every member's default, and NULL stands for all of them. */
typedef struct layoutgen_options {
  const char *name;         /**< A POSIX shared-memory name, instead of the schema's place. */
  const char *path;         /**< A file, likewise. */
  uint64_t slot_count;      /**< Of a new ring of flat records. */
  uint64_t buffer_size;     /**< Of any other new ring. */
  unsigned mode;            /**< A new ring's permissions; 0600 by default. */
  int64_t timeout_ms;       /**< How long to wait for the ring to appear. */
  int64_t block_timeout_ms; /**< How long `on_overflow: block` waits for room; for ever by default. */
  int64_t peer_timeout_ms;  /**< How long a heartbeat may stand still; 5000 by default. */
  layoutgen_from from;      /**< By default the earliest record under backpressure, else the latest. */
  bool observe;             /**< Read without consuming, or writing a byte. */
  bool spin;                /**< Never sleep while waiting for records or room. */
  bool manual_heartbeat;    /**< Start no thread: the program calls layoutgen_heartbeat. */
  bool no_prefault;         /**< Do not touch the ring's pages at open. */
  const char *consumer;     /**< Which of the topic's `consumers` this reader is. */
  bool create;              /**< A reader creates the ring if it is missing. */
  bool replace;             /**< A writer takes over from a ring with an older schema. */
} layoutgen_options;

typedef enum layoutgen_overflow { LAYOUTGEN_BLOCK, LAYOUTGEN_FAIL, LAYOUTGEN_DROP } layoutgen_overflow;

/** What a field reads as in a payload that is too old to have it. */
typedef struct layoutgen_fallback {
  const char *record, *field, *bytes;
  uint64_t length;
  uint64_t at, count, stride; /**< Where it goes. With a count of 0, at the end, at a multiple of `stride`. */
  uint64_t size;              /**< Of the fixed part, if the field is in the payload's own record. */
  const char *tag;            /**< What the case of a union has at `tag_at`. */
  uint64_t tag_length, tag_at;
} layoutgen_fallback;

/** A topic as its schema describes it. */
typedef struct layoutgen_topic {
  const char *label;
  const char *name;
  const char *path;
  layoutgen_overflow on_overflow;
  uint64_t slot_size; /**< 0 for byte records. */
  uint64_t min_size;  /**< Of a payload. */
  uint64_t capacity;  /**< Of a new ring; 0 for the format's default. */
  const char *schema;
  const char *const *consumers; /**< Up to a NULL; or NULL for one consumer without a name. */
  bool many_producers;
  const layoutgen_fallback *fallbacks; /**< Up to one without a record; or NULL. */
} layoutgen_topic;

typedef enum layoutgen_role {
  LAYOUTGEN_WRITER,
  LAYOUTGEN_CONSUMER,
  LAYOUTGEN_READER,
  LAYOUTGEN_OBSERVER
} layoutgen_role;

typedef struct layoutgen_rights {
  unsigned mode;
  uid_t user;
  gid_t group;
} layoutgen_rights;

/** One end of a ring, for one thread at a time. Read the documented members, and leave the others alone. */
typedef struct layoutgen_ring {
  /** Where the next record starts. Like `capacity` and `lost`, it counts slots for flat records, else bytes. */
  uint64_t position;
  /* For a reader: where the record starts that it was lent last, and may still be handling. */
  uint64_t handled;
  /* Positions from `window_start` to `limit` lie in one piece at `window`, and need no look at a shared cursor. */
  uint64_t limit;
  uint64_t window_start;
  uint8_t *window;
  uint8_t *header;
  /* Where a writer commits: `published`, or its seat's `from`. */
  uint64_t *committed;
  struct layoutgen_pulse *pulse;
  uint64_t reserved;
  /* How to read records of another schema, if the ring has one. */
  struct layoutgen_upgrade *upgrade;
  unsigned batch_depth;
  /* Whether the last run held more than one record. */
  bool is_streaming;

  uint64_t capacity;
  /** How many times a reader has skipped records, and how much it skipped in all. */
  uint64_t losses, lost;
  /** The cause of the last error. */
  char error[512];

  const layoutgen_topic *topic;
  layoutgen_role role;
  layoutgen_options options;
  char consumer[64];
  uint8_t *data;
  uint8_t *copy;
  size_t mapped_size;
  /* Bytes in one cursor unit of the ring, whose slots may be of another schema. */
  uint64_t unit;
  unsigned consumer_count, seat_count, generation;
  /* The index of this end's entry, or of its seat. */
  unsigned index;
  /* For one of many producers: the room it knows of, and how much this batch and the last one have written. */
  uint64_t room_end, batched, last_batch;
  int64_t next_recovery_us;
  char *path;
  layoutgen_rights rights;
  bool has_shut_down;
  /* A consumer that has come before the ring which will list it. Until then it is an observer with nothing to read. */
  bool is_early;
} layoutgen_ring;
