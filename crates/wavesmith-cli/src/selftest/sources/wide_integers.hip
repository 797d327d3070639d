// Integers of 64 bits, whose halves are joined by carries, in vector and in scalar registers.
#include "common.h"

KERNEL(wide_integers) {
  u64 a = it.wide(0), b = it.wide(1), c = it.wide(2);
  it.put_wide(0, a + b - c);
  it.put_wide(1, a * b + c);
  it.put_wide(2, u64(u32(a)) * u32(b) + (-c >> 40));
  it.put_wide(3, a << (c & 63) ^ b >> (c >> 8 & 63));
  it.put_wide(4, i64(a) >> (b & 63));
  it.put_wide(5, (i64(a) < i64(b) ? a : c) + (a < c));
  it.put_wide(6, i64(int(a)) * int(b) + c);
  const u64 *uniform = reinterpret_cast<const u64 *>(it.input) + 4 * blockIdx.x;
  it.put_wide(7, uniform[0] * uniform[1] + (uniform[2] >> (uniform[3] & 63)) - (uniform[0] < uniform[2]));
}
