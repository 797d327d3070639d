// Integer arithmetic, random numbers and the heap.
#include "../export.h"

#define INTEGER(Type, prefix)                                                                        \
  typedef struct {                                                                                   \
    Type quot, rem;                                                                                  \
  } prefix##div_t;                                                                                   \
  EXPORT(Type, prefix##abs, (Type x), (x)) { return x < 0 ? -x : x; }                                \
  EXPORT(prefix##div_t, prefix##div, (Type x, Type y), (x, y)) { return (prefix##div_t){x / y, x % y}; }
INTEGER(int, )
INTEGER(long, l)
INTEGER(long long, ll)

// SplitMix64. Its state is a plain counter, so one atomic addition gives each caller a number of its
// own, however many call at once.
static uint64_t random_state = 1;

EXPORT(void, srand, (unsigned seed), (seed)) {
  __scoped_atomic_store_n(&random_state, seed, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE);
}

EXPORT(int, rand, (void), ()) {
  uint64_t x = __scoped_atomic_add_fetch(&random_state, 0x9e3779b97f4a7c15, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE);
  x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
  x = (x ^ x >> 27) * 0x94d049bb133111eb;
  return (x ^ x >> 31) >> 33;
}

// Blocks are ockl's own, with no header, so they can pass to and from code built with AMD's malloc.
uint64_t __ockl_dm_alloc(uint64_t size);
void __ockl_dm_dealloc(uint64_t address);

EXPORT(void *, malloc, (size_t size), (size)) { return (void *)__ockl_dm_alloc(size); }
EXPORT(void, free, (void *block), (block)) { __ockl_dm_dealloc((uint64_t)block); }

EXPORT(void *, calloc, (size_t count, size_t each), (count, each)) {
  size_t size;
  void *block = __builtin_mul_overflow(count, each, &size) ? nullptr : malloc(size);
  return block ? __builtin_memset(block, 0, size) : nullptr;
}
