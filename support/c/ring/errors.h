/* ---- Errors ---- */

/* What an error is about, and where its message goes. */
typedef struct layoutgen_subject {
  char *message;
  size_t room;
  const char *noun, *label;
} layoutgen_subject;

LAYOUTGEN_OUT_OF_LINE __attribute__((format(printf, 3, 4))) void layoutgen_explain(layoutgen_subject subject,
                                                                                   layoutgen_status status,
                                                                                   const char *format, ...) {
  int used = snprintf(subject.message, subject.room, "%s: %s %.100s: ", layoutgen_status_name(status), subject.noun,
                      subject.label);
  va_list values;
  va_start(values, format);
  vsnprintf(subject.message + used, subject.room - (size_t)used, format, values);
  va_end(values);
}

/* A macro, so that the compiler sees which status comes back. */
#define LAYOUTGEN_REPORT(subject, status, ...) (layoutgen_explain(subject, status, __VA_ARGS__), status)

static inline layoutgen_status layoutgen_status_of_errno(int cause) {
  if (cause == ENOENT) return LAYOUTGEN_RING_NOT_FOUND;
  if (cause == EACCES || cause == EPERM || cause == EROFS) return LAYOUTGEN_PERMISSION_DENIED;
  return cause == ENOSPC || cause == EDQUOT || cause == EFBIG ? LAYOUTGEN_NO_SPACE : LAYOUTGEN_SYSTEM_ERROR;
}

static inline layoutgen_status layoutgen_report_errno(layoutgen_subject subject, const char *action, const char *path) {
  int cause = errno;
  layoutgen_status status = layoutgen_status_of_errno(cause);
  return LAYOUTGEN_REPORT(subject, status, "cannot %s %s: %s", action, path, strerror(cause));
}

static inline layoutgen_subject layoutgen_ring_subject(layoutgen_ring *ring) {
  layoutgen_subject subject = {ring->error, sizeof ring->error, "topic", ring->topic ? ring->topic->label : "?"};
  return subject;
}

#define LAYOUTGEN_ERROR(ring, status, ...) LAYOUTGEN_REPORT(layoutgen_ring_subject(ring), status, __VA_ARGS__)

static inline layoutgen_status layoutgen_system_error(layoutgen_ring *ring, const char *action, const char *path) {
  return layoutgen_report_errno(layoutgen_ring_subject(ring), action, path);
}

static inline layoutgen_status layoutgen_closed(layoutgen_ring *ring) {
  return LAYOUTGEN_ERROR(ring, LAYOUTGEN_CLOSED, "the ring is not open");
}

static inline layoutgen_status layoutgen_bad_cursor(layoutgen_ring *ring, const char *cursor, uint64_t value) {
  return LAYOUTGEN_ERROR(ring, LAYOUTGEN_CORRUPT_RING,
                         "`%s` cannot be %" PRIu64 " at position %" PRIu64 " of a ring of %" PRIu64, cursor, value,
                         ring->position, ring->capacity);
}

/* For text from a ring, which may hold any bytes. */
static inline void layoutgen_make_printable(char *text) {
  for (; *text; text++) *text = *text >= ' ' && *text <= '~' ? *text : '?';
}
