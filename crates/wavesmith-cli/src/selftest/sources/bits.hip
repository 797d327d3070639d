// Counts, fields, rotations and the integer instructions with three operands.
#include "common.h"

KERNEL(bits) {
  u32 a = it.word(0), b = it.word(1), c = it.word(2);
  it.put(0, __popc(a) + __popcll(it.wide(2)));
  it.put(1, __clz(a) + 64 * __ffs(b) + 4096 * __clzll(it.wide(2) >> c % 64));
  it.put(2, __builtin_bitreverse32(a));
  it.put(3, __builtin_bswap32(b));
  it.put(4, __builtin_rotateleft32(a, b));
  it.put(5, (a >> 7 & 0x1ff) + (int(b << 5) >> 20));
  it.put(6, (a & c) | (b & ~c));
  it.put(7, (a << 3) + b + c);
  it.put(8, (a & 0xffffff) * (b & 0xffffff) + c);
  it.put(9, __umulhi(a, b) ^ __mulhi(a, c));
  it.put(10, max(min(int(a), int(b)), int(c)));
  it.put(11, __builtin_elementwise_sub_sat(a, b) ^ __builtin_elementwise_add_sat(int(a), int(c)));
  it.put(12, __byte_perm(a, b, c & 0x7777));
}
