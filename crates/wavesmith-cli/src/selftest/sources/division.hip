// Division starts from an approximate reciprocal, and must still be exact.
#include "common.h"

KERNEL(division) {
  u32 a = it.word(0), b = max(it.word(1) >> it.word(2) % 32, 1u);
  int c = a, d = int(b) == -1 ? -2 : b;
  it.put(0, a / b);
  it.put(1, a % b);
  it.put(2, c / d);
  it.put(3, c % d);
  it.put(4, u16(a) / (u16(b) | 1) + i8(a) % (i8(b) | 1));
  it.put(5, a / 7 + c / -10 + a % 1000);
  it.put(6, it.input[blockIdx.x] / (it.input[blockIdx.x + 16] >> 12 | 1));
  u64 e = it.wide(2), f = it.wide(3) >> it.word(3) % 64 | 2;
  it.put_wide(4, e / f);
  it.put_wide(5, e % f);
  it.put_wide(6, i64(e) / i64(f & ~1ull));
  it.put_wide(7, e / 1000003);
}
