// A publisher and a subscriber on Aeron's own C client, which finds its driver by AERON_DIR.
//
//   peer pub|shared|claim CHANNEL STREAM COUNT LONGEST WHO   an exclusive publication, a concurrent one, or try_claim
//   peer sub CHANNEL STREAM COUNT LONGEST                    checks COUNT messages, and each WHO's order
//   peer revoke CHANNEL STREAM COUNT LONGEST WHO             publishes, revokes the publication, hangs
//   peer stall CHANNEL STREAM COUNT LONGEST WHO              publishes, aborts a claim, publishes one more, claims, hangs
//
// With LONGEST 0 each message is a quote. Otherwise it has 8 to LONGEST bytes: its number, WHO, and then a pattern.
// Each prints "ready" once the driver has answered, and at the end its count and the seconds since the first message.
#include <aeronc.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

typedef struct {
  uint32_t seq, who;
  double price, time;
  uint32_t qty, venue;
} quote;

static uint32_t count, longest, who, received, expected[256];
static double started;

static void fail(const char *what) {
  fprintf(stderr, "%s: %s\n", what, aeron_errmsg());
  exit(1);
}

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec + time.tv_nsec / 1e9;
}

static void say(const char *line) {
  puts(line);
  fflush(stdout);
}

// The driver may need this core.
static void idle(void) {
  static unsigned looks;
  if (++looks % 64 == 0) sched_yield();
}

static inline size_t length_of(uint32_t seq) { return longest ? 8 + (seq * 2654435761u >> 8) % (longest - 7) : sizeof(quote); }

static inline void fill(uint8_t *bytes, uint32_t seq, uint32_t from) {
  const quote value = {seq, from, seq * 0.25, seq + 0.5, seq & 0xffff, seq & 7};
  if (!longest) return (void)memcpy(bytes, &value, sizeof value);
  memcpy(bytes, &value, 8);
  for (size_t n = 8, length = length_of(seq); n < length; n++) bytes[n] = seq + n % 251;
}

static uint8_t message[16 << 20];

static void check(void *unused, const uint8_t *bytes, size_t length, aeron_header_t *header) {
  quote found;
  memcpy(&found, bytes, 8);
  const uint32_t seq = expected[found.who & 255]++;
  if (received++ == 0) started = now();
  if (found.seq == seq && length == length_of(seq)) {
    if (longest) {
      fill(message, seq, found.who);
      if (memcmp(message, bytes, length) == 0) return;
    } else {
      memcpy(&found, bytes, sizeof found);
      if (found.price == seq * 0.25 && found.time == seq + 0.5 && found.qty == (seq & 0xffff) && found.venue == (seq & 7)) return;
    }
  }
  fprintf(stderr, "expected message %u of %u, found %u with %zu bytes\n", seq, found.who, found.seq, length);
  exit(1);
}

static void subscribe(aeron_t *client, const char *channel, int stream) {
  aeron_async_add_subscription_t *adding;
  aeron_subscription_t *subscription = NULL;
  aeron_fragment_assembler_t *assembler;
  if (aeron_async_add_subscription(&adding, client, channel, stream, NULL, NULL, NULL, NULL) < 0) fail("subscribe");
  while (!subscription) if (aeron_async_add_subscription_poll(&subscription, adding) < 0) fail("subscribe"); else usleep(200);
  aeron_fragment_assembler_create(&assembler, check, NULL);
  say("ready");
  while (received < count) {
    const int found = longest ? aeron_subscription_poll(subscription, aeron_fragment_assembler_handler, assembler, 1)
                              : aeron_subscription_poll(subscription, check, NULL, count - received < 256 ? count - received : 256);
    if (found < 0) fail("poll");
    if (found == 0) idle();
  }
}

static bool is_done(int64_t result) {
  if (result < AERON_PUBLICATION_ADMIN_ACTION) fail("offer");
  if (result == AERON_PUBLICATION_NOT_CONNECTED) usleep(200);
  else if (result < 0) idle();
  return result >= 0;
}

static void publish_alone(aeron_t *client, const char *channel, int stream, bool claims, bool revokes) {
  aeron_async_add_exclusive_publication_t *adding;
  aeron_exclusive_publication_t *publication = NULL;
  aeron_buffer_claim_t claim;
  if (aeron_async_add_exclusive_publication(&adding, client, channel, stream) < 0) fail("publish");
  while (!publication) if (aeron_async_add_exclusive_publication_poll(&publication, adding) < 0) fail("publish"); else usleep(200);
  say("ready");
  for (uint32_t seq = 0; seq < count; seq++) {
    if (claims) {
      while (!is_done(aeron_exclusive_publication_try_claim(publication, length_of(seq), &claim)));
      fill(claim.data, seq, who);
      aeron_buffer_claim_commit(&claim);
    } else {
      fill(message, seq, who);
      while (!is_done(aeron_exclusive_publication_offer(publication, message, length_of(seq), NULL, NULL)));
    }
    if (seq == 0) started = now();
  }
  if (!revokes) return;
  aeron_exclusive_publication_revoke(publication, NULL, NULL);
  for (;;) pause();
}

static void publish_shared(aeron_t *client, const char *channel, int stream, bool stalls) {
  aeron_async_add_publication_t *adding;
  aeron_publication_t *publication = NULL;
  aeron_buffer_claim_t claim;
  if (aeron_async_add_publication(&adding, client, channel, stream) < 0) fail("publish");
  while (!publication) if (aeron_async_add_publication_poll(&publication, adding) < 0) fail("publish"); else usleep(200);
  say("ready");
  for (uint32_t seq = 0; seq < count + stalls; seq++) {
    if (seq == count) {
      while (!is_done(aeron_publication_try_claim(publication, 100, &claim)));
      aeron_buffer_claim_abort(&claim);
    }
    fill(message, seq, who);
    while (!is_done(aeron_publication_offer(publication, message, length_of(seq), NULL, NULL)));
    if (seq == 0) started = now();
  }
  if (!stalls) return;
  while (!is_done(aeron_publication_try_claim(publication, 100, &claim)));
  memset(claim.data, 0xff, claim.length);
  say("stalled");
  for (;;) pause();
}

int main(int argc, char **argv) {
  if (argc < 4) return 2;
  const char *mode = argv[1], *channel = argv[2];
  const int stream = atoi(argv[3]);
  count = argc > 4 ? atol(argv[4]) : 0;
  longest = argc > 5 ? atol(argv[5]) : 0;
  who = argc > 6 ? atol(argv[6]) : 0;

  aeron_context_t *context;
  aeron_t *client;
  if (aeron_context_init(&context) < 0) fail("context");
  aeron_context_set_keepalive_interval_ns(context, 100000000);
  if (aeron_init(&client, context) < 0 || aeron_start(client) < 0) fail("connect");
  if (!strcmp(mode, "sub")) subscribe(client, channel, stream);
  else if (!strcmp(mode, "pub") || !strcmp(mode, "claim") || !strcmp(mode, "revoke")) publish_alone(client, channel, stream, mode[0] == 'c', mode[0] == 'r');
  else publish_shared(client, channel, stream, !strcmp(mode, "stall"));
  printf("%u %f\n", count, now() - started);
  fflush(stdout);
  aeron_close(client);
  aeron_context_close(context);
}
