// flags: -cl-std=CL2.0
// flags: -cl-std=CL2.0 -munsafe-fp-atomics -fatomic-fine-grained-memory -fatomic-remote-memory
#include "harness.h"

#define DEVICE __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE

// Each gives what the one before has left.
#define INTEGERS(p, x, y, put)                                                                                         \
  put(__scoped_atomic_exchange_n(p, x, DEVICE)), put(__scoped_atomic_fetch_add(p, y, DEVICE));                         \
  put(__scoped_atomic_fetch_sub(p, x * 3, DEVICE)), put(__scoped_atomic_fetch_min(p, y, DEVICE));                      \
  put(__scoped_atomic_fetch_xor(p, x, DEVICE)), put(__scoped_atomic_fetch_max(p, y, DEVICE));                          \
  put(__scoped_atomic_fetch_nand(p, x, DEVICE)), put(__scoped_atomic_fetch_and(p, y, DEVICE));                         \
  put(__scoped_atomic_or_fetch(p, x >> 7, DEVICE));                                                                    \
  {                                                                                                                    \
    __typeof__(x + 0) expected = *p + (c & 1);                                                                         \
    put(__atomic_compare_exchange_n(p, &expected, y, false, __ATOMIC_SEQ_CST, __ATOMIC_RELAXED)), put(expected);       \
  }                                                                                                                    \
  put(*p)

#define FLOATS(p, x, y, put)                                                                                           \
  *p = x, put(__scoped_atomic_fetch_add(p, y, DEVICE)), put(__scoped_atomic_fetch_max(p, -x, DEVICE));                 \
  put(__scoped_atomic_fetch_sub(p, y, DEVICE)), put(__scoped_atomic_fetch_min(p, x, DEVICE)), put(*p)

#define IN_EACH_SPACE(name, T, ALL, x, y, put)                                                                         \
  KERNEL(global_##name) { START; global T *p = (global T *)(cell + 62); ALL(p, (T)(x), (T)(y), put); }                 \
  KERNEL(local_##name) { START; local T t[BLOCK]; t[id] = 1; ALL((t + id), (T)(x), (T)(y), put); }                     \
  KERNEL(generic_##name) {                                                                                             \
    START; local T t[BLOCK]; t[id] = 1;                                                                                \
    T *p = c & 4 ? (T *)(t + id) : (T *)(cell + 62); ALL(p, (T)(x), (T)(y), put);                                      \
  }

IN_EACH_SPACE(int, int, INTEGERS, a >> 2, b, put)
IN_EACH_SPACE(ulong, ulong, INTEGERS, upsample(a, c), upsample(b, a), put_long)
IN_EACH_SPACE(float, float, FLOATS, (int)a, (int)b, put_float)
IN_EACH_SPACE(double, double, FLOATS, (int)a / 3.0, (int)b, put_double)

KERNEL(wrapping) {
  START;
  local uint t[BLOCK];
  t[id] = cell[63] = a % 4;
  for (int i = 0; i < 3; i++) {
    put(__builtin_amdgcn_atomic_inc32(t + id, b % 4, __ATOMIC_RELAXED, "workgroup"));
    put(__builtin_amdgcn_atomic_dec32(out + item * CELLS + 63, b % 4, __ATOMIC_RELAXED, ""));
  }
}

KERNEL(contended) {
  START;
  local uint bins[8];
  if (id < 8) bins[id] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (b & 1) atomic_inc(bins + a % 7);
  atomic_add(bins + 7, uniform);
  atomic_max(out + 62, a), atomic_xor(out + 61, uniform >> 1), atomic_sub(out + 60, 3);
  __scoped_atomic_fetch_add((global float *)out + 63, (float)(a % 16), DEVICE);
  barrier(CLK_LOCAL_MEM_FENCE);
  put(bins[id % 8]);
}

// All lanes give the same operands, and each must still get a ticket of its own.
KERNEL(tickets) {
  START;
  uint ticket = atomic_inc(out + 63);
  out[ticket * CELLS] = ticket;
}

KERNEL(the_last_work_item_sees_all) {
  START;
  put(a);
  if (atomic_fetch_add_explicit((global atomic_uint *)out + 63, 1, memory_order_acq_rel, memory_scope_device) == 255)
    out[62] = out[0] + out[200 * CELLS] + out[255 * CELLS];
}
