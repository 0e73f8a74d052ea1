/* ---- Structs ---- */

/* A record may be viewed over memory of any declared type. */
#define LAYOUTGEN_RECORD __attribute__((may_alias))
#define LAYOUTGEN_PACKED __attribute__((packed))
#define LAYOUTGEN_ALIGNED(bytes) __attribute__((aligned(bytes)))

#define LAYOUTGEN_ASSERT_SIZE(type, size, align) \
  static_assert(sizeof(type) == (size) && alignof(type) == (align), #type " is not laid out as its schema says")

#define LAYOUTGEN_ASSERT_FIELD(type, field, offset, size)                                  \
  static_assert(offsetof(type, field) == (offset) && sizeof(((type *)0)->field) == (size), \
                #type "." #field " is not where its schema says")

/* Whether a struct of this size and alignment can lie at `bytes`. */
static inline layoutgen_status layoutgen_check_place(const void *bytes, size_t found, size_t size, size_t align) {
  if (found < size) return LAYOUTGEN_OUT_OF_BOUNDS;
  return (uintptr_t)bytes % align == 0 ? LAYOUTGEN_OK : LAYOUTGEN_INVALID_ARGUMENT;
}
