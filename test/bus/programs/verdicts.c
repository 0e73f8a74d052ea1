// Judges pairs of canonical schemas as a reader does. Each question is these lines:
//
//   OWN
//   STORED
//   =PAYLOAD FALLBACK_COUNT
//   RECORD FIELD =BYTES AT COUNT STRIDE SIZE =TAG TAG_AT     for each fallback
//
// and its answer is "conflict", "lacks", or the payload with its defaults filled in. Bytes are in hex.
#include "layoutgen-ring.h"

static char *next_line(void) {
  char *line = NULL;
  size_t room = 0;
  if (getline(&line, &room, stdin) < 0) fflush(stdout), _exit(0);
  return strtok(line, "\n");
}

static char *next_word(void) { return strtok(NULL, " "); }

/* In place. */
static char *from_hex(char *word, uint64_t *length) {
  *length = strlen(word) / 2;
  for (uint64_t n = 0; n < *length; n++) word[n] = (char)strtol((char[]){word[1 + 2 * n], word[2 + 2 * n], 0}, NULL, 16);
  return word;
}

static void read_fallback(layoutgen_fallback *fallback) {
  fallback->record = strtok(next_line(), " ");
  fallback->field = next_word();
  fallback->bytes = from_hex(next_word(), &fallback->length);
  uint64_t *numbers[] = {&fallback->at, &fallback->count, &fallback->stride, &fallback->size};
  for (int n = 0; n < 4; n++) *numbers[n] = (uint64_t)atoll(next_word());
  fallback->tag = from_hex(next_word(), &fallback->tag_length);
  fallback->tag_at = (uint64_t)atoll(next_word());
}

int main(void) {
  for (;;) {
    layoutgen_topic topic = {.label = "T", .schema = next_line()};
    layoutgen_json stored = layoutgen_json_text(next_line());
    uint64_t length, slot_size = 0;
    const char *bytes = from_hex(strtok(next_line(), " "), &length);
    int count = atoi(next_word());
    layoutgen_fallback *fallbacks = calloc((size_t)count + 1, sizeof *fallbacks);
    for (int n = 0; n < count; n++) read_fallback(&fallbacks[n]);
    topic.fallbacks = fallbacks;

    layoutgen_ring ring = {.topic = &topic, .role = LAYOUTGEN_CONSUMER, .path = "ring", .mapped_size = length};
    if (layoutgen_check_schema(&ring, stored, &slot_size) != LAYOUTGEN_OK) {
      puts(strstr(ring.error, "ring lacks") ? "lacks" : "conflict");
      continue;
    }
    layoutgen_slice payload = layoutgen_slice_of(bytes, length);
    layoutgen_upgrade_payload(ring.upgrade, &payload);
    printf("=");
    for (size_t n = 0; n < payload.length; n++) printf("%02x", ((const uint8_t *)payload.data)[n]);
    puts("");
  }
}
