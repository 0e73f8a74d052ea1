/* ---- Reading records of another schema ---- */

typedef struct layoutgen_fill {
  /* NULL unless the ring lacks the field. */
  const layoutgen_fallback *fallback;
  /* A shorter payload is damaged, and is left for the reader to refuse. */
  uint64_t least;
} layoutgen_fill;

typedef struct layoutgen_upgrade {
  /* One for each of the topic's fallbacks. */
  layoutgen_fill *fills;
  size_t fill_count;
  /* For a byte record that the ring lacks a field of. */
  uint8_t *payload;
  /* Of the last byte record, in the ring. */
  uint64_t stored_length;
} layoutgen_upgrade;

static inline void layoutgen_free_upgrade(layoutgen_upgrade *upgrade) {
  if (!upgrade) return;
  free(upgrade->fills);
  free(upgrade->payload);
  free(upgrade);
}

/* Takes up the fallbacks for one field, and gives whether it has any. */
static inline bool layoutgen_fall_back(layoutgen_ring *ring, layoutgen_json record, layoutgen_json field,
                                       uint64_t stored_size) {
  bool has_any = false;
  for (size_t index = 0; index < ring->upgrade->fill_count; index++) {
    const layoutgen_fallback *fallback = &ring->topic->fallbacks[index];
    if (!layoutgen_json_is(record, fallback->record) || !layoutgen_json_is(field, fallback->field)) continue;
    layoutgen_fill *fill = &ring->upgrade->fills[index];
    fill->fallback = fallback;
    fill->least = fallback->size || fallback->count == 0
                      ? stored_size
                      : fallback->at + (fallback->count - 1) * fallback->stride + fallback->length;
    has_any = true;
  }
  return has_any;
}

static inline layoutgen_status layoutgen_plan_upgrade(layoutgen_ring *ring, layoutgen_pair records, uint64_t capacity) {
  layoutgen_upgrade *upgrade = ring->upgrade;
  layoutgen_member record, field;
  uint64_t longest = capacity;
  for (const layoutgen_fallback *fallback = ring->topic->fallbacks; fallback && fallback->record; fallback++) {
    longest += fallback->size + fallback->stride + fallback->length;
    upgrade->fill_count++;
  }
  upgrade->fills = (layoutgen_fill *)calloc(upgrade->fill_count + 1, sizeof *upgrade->fills);
  if (!upgrade->fills) return layoutgen_system_error(ring, "allocate a buffer for", ring->path);
  LAYOUTGEN_EACH_MEMBER(record, records.own) {
    layoutgen_json stored = layoutgen_json_find(records.stored, record.key),
                   fields = layoutgen_json_get(stored, "fields");
    if (stored.start == stored.end || layoutgen_json_equals(stored, record.value)) continue;
    LAYOUTGEN_EACH_MEMBER(field, layoutgen_json_get(record.value, "fields")) {
      if (layoutgen_json_length(layoutgen_json_find(fields, field.key)) || layoutgen_json_has(field.value, "const"))
        continue;
      if (!layoutgen_fall_back(ring, record.key, field.key, layoutgen_size_of_record(stored))) {
        return LAYOUTGEN_ERROR(ring, LAYOUTGEN_LAYOUT_MISMATCH,
                               "%s lacks %.*s.%.*s, which has no default that could stand in for it", ring->path,
                               (int)layoutgen_json_length(record.key), record.key.start,
                               (int)layoutgen_json_length(field.key), field.key.start);
      }
      if (upgrade->payload || ring->topic->slot_size) continue;
      /* Pages that no payload reaches cost nothing. */
      upgrade->payload = (uint8_t *)malloc(longest);
      if (!upgrade->payload) return layoutgen_system_error(ring, "allocate a buffer for", ring->path);
    }
  }
  return LAYOUTGEN_OK;
}

/* If the ring's schema is another, this sets `upgrade`, and `slot_size` to what that schema says. */
static inline layoutgen_status layoutgen_check_schema(layoutgen_ring *ring, layoutgen_json stored,
                                                      uint64_t *slot_size) {
  layoutgen_pair schemas = {layoutgen_json_text(ring->topic->schema), stored};
  if (layoutgen_json_equals(schemas.own, stored)) return LAYOUTGEN_OK;
  layoutgen_json rest = stored;
  for (layoutgen_member member; layoutgen_next_member(&rest, &member);) {
  }
  if (!layoutgen_json_is(rest, "}")) {
    return LAYOUTGEN_ERROR(ring, LAYOUTGEN_LAYOUT_MISMATCH, "the schema that %s carries is damaged", ring->path);
  }
  if (!layoutgen_compare_schemas(ring, schemas)) return LAYOUTGEN_LAYOUT_MISMATCH;
  layoutgen_pair records = layoutgen_pair_get(schemas, "records");
  layoutgen_json payload = layoutgen_unquoted(layoutgen_json_get(stored, "x-payload"));
  if (*slot_size) *slot_size = layoutgen_max(1, layoutgen_size_of_record(layoutgen_json_find(records.stored, payload)));
  ring->upgrade = (layoutgen_upgrade *)calloc(1, sizeof *ring->upgrade);
  if (!ring->upgrade) return layoutgen_system_error(ring, "allocate a buffer for", ring->path);
  return ring->role == LAYOUTGEN_WRITER ? LAYOUTGEN_OK : layoutgen_plan_upgrade(ring, records, ring->mapped_size);
}

/* Fills in a copy of a payload, and gives its new length. */
static inline uint64_t layoutgen_fill_in(const layoutgen_upgrade *upgrade, uint8_t *payload, uint64_t length) {
  uint64_t end = length;
  for (size_t index = 0; index < upgrade->fill_count; index++) {
    const layoutgen_fallback *fallback = upgrade->fills[index].fallback;
    if (!fallback || length < upgrade->fills[index].least || length < fallback->tag_at + fallback->tag_length) continue;
    if (memcmp(payload + fallback->tag_at, fallback->tag, fallback->tag_length) != 0) continue;
    if (end < fallback->size) memset(payload + end, 0, fallback->size - end);
    end = layoutgen_max(end, fallback->size);
    for (uint64_t n = 0; n < fallback->count; n++) {
      memcpy(payload + fallback->at + n * fallback->stride, fallback->bytes, fallback->length);
    }
    if (fallback->count > 0) continue;
    while (fallback->stride > 0 && end % fallback->stride > 0) payload[end++] = 0;
    memcpy(payload + end, fallback->bytes, fallback->length);
    end += fallback->length;
  }
  return end;
}

/* Copies a run out of the ring. Slots of another schema become this one's. */
static inline uint8_t *layoutgen_copy_run(const layoutgen_ring *ring, const uint8_t *run, uint64_t size) {
  uint64_t slot_size = ring->topic->slot_size;
  if (!ring->upgrade || !slot_size) return (uint8_t *)memcpy(ring->copy, run, size * ring->unit);
  for (uint64_t index = 0; index < size; index++) {
    memcpy(ring->copy + index * slot_size, run + index * ring->unit, layoutgen_min(ring->unit, slot_size));
    layoutgen_fill_in(ring->upgrade, ring->copy + index * slot_size, ring->unit);
  }
  return ring->copy;
}

LAYOUTGEN_OUT_OF_LINE void layoutgen_upgrade_payload(layoutgen_upgrade *upgrade, layoutgen_slice *payload) {
  upgrade->stored_length = payload->length;
  if (!upgrade->payload) return;
  memcpy(upgrade->payload, payload->data, payload->length);
  *payload = layoutgen_slice_of(upgrade->payload, layoutgen_fill_in(upgrade, upgrade->payload, payload->length));
}
