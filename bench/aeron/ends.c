// Usage: ends offer|claim|none poll|none DIR COUNT
// The C side of ends.ts, on Aeron's own client. Its publication is exclusive, which is the faster kind.
#include "../support/quote.h"

#include <aeronc.h>
#include <unistd.h>

#define TURN 65536

static struct tally tally;
static aeron_exclusive_publication_t *publication;
static aeron_subscription_t *subscription;

static void check(int result) {
  if (result < 0) fprintf(stderr, "%s\n", aeron_errmsg()), exit(1);
}

static void add(void *unused, const uint8_t *bytes, size_t length, aeron_header_t *header) {
  ADD_QUOTE(tally, (const struct quote *)bytes);
}

static void write_quotes(bool claims, uint32_t from, uint32_t to) {
  for (uint32_t n = from; n < to; n++) {
    if (claims) {
      aeron_buffer_claim_t claim;
      while (aeron_exclusive_publication_try_claim(publication, sizeof(struct quote), &claim) < 0) sched_yield();
      FILL_QUOTE((struct quote *)claim.data, n);
      aeron_buffer_claim_commit(&claim);
    } else {
      struct quote quote;
      FILL_QUOTE(&quote, n);
      while (aeron_exclusive_publication_offer(publication, (uint8_t *)&quote, sizeof quote, NULL, NULL) < 0) sched_yield();
    }
  }
}

static void read_quotes(uint32_t to) {
  while (tally.count < to) if (aeron_subscription_poll(subscription, add, NULL, 1024) == 0) sched_yield();
}

int main(int argc, char **argv) {
  const bool writes = strcmp(argv[1], "none"), claims = !strcmp(argv[1], "claim"), reads = strcmp(argv[2], "none");
  const uint32_t count = atol(argv[4]);
  aeron_context_t *context;
  aeron_t *client;
  check(aeron_context_init(&context));
  aeron_context_set_dir(context, argv[3]);
  check(aeron_init(&client, context));
  check(aeron_start(client));
  aeron_async_add_subscription_t *subscribing;
  aeron_async_add_exclusive_publication_t *publishing;
  if (reads) check(aeron_async_add_subscription(&subscribing, client, "aeron:ipc", 1001, NULL, NULL, NULL, NULL));
  while (reads && !subscription) check(aeron_async_add_subscription_poll(&subscription, subscribing)), usleep(500);
  if (writes) check(aeron_async_add_exclusive_publication(&publishing, client, "aeron:ipc", 1001));
  while (writes && !publication) check(aeron_async_add_exclusive_publication_poll(&publication, publishing)), usleep(500);
  pin(!writes);

  double writing = 0, reading = 0;
  for (uint32_t done = 0; done < count; done += TURN) {
    if (done == count / 4) writing = reading = 0;
    const double start = now_ns();
    if (writes) write_quotes(claims, done, done + TURN);
    const double middle = now_ns();
    if (reads) read_quotes(done + TURN);
    writing += middle - start;
    reading += now_ns() - middle;
  }
  if (reads) {
    printf("{\"writing\":%f,\"rate\":%f,\"count\":%u,\"sum\":%.0f,\"prices\":%.0f}\n", 750.0 * count / writing,
           750.0 * count / reading, tally.count, (double)tally.sum, tally.prices);
  }
  aeron_close(client);
}
