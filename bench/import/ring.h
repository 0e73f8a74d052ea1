// A plain ring of SLOTS records of 64 bytes, for `import --push`.
struct tick { unsigned long id; char body[56]; };
struct ring { _Alignas(64) _Atomic unsigned long head, tail; struct tick slots[SLOTS]; };

static inline int push(struct ring *ring, const struct tick *tick) {
  if (ring->head - ring->tail == SLOTS) return 0;
  ring->slots[ring->head % SLOTS] = *tick;
  return ++ring->head, 1;
}

static inline int pop(struct ring *ring, struct tick *tick) {
  if (ring->head == ring->tail) return 0;
  *tick = ring->slots[ring->tail % SLOTS];
  return ++ring->tail, 1;
}
