// Integers of 8 and 16 bits, whose registers have high bits that must not show.
#include "common.h"

KERNEL(narrow_integers) {
  u32 x = it.word(0), y = it.word(1);
  u8 a = x, b = y;
  i8 c = x >> 8, d = y >> 8;
  u16 e = x >> 16, f = y >> 16;
  i16 g = x, h = y;
  it.put(0, u8(a * b + c));
  it.put(1, i8(c >> (b & 7)));
  it.put(2, (a < b) + 2 * (c < d) + 4 * (e < f) + 8 * (g < h));
  it.put(3, u16(u32(e) * f - a));
  it.put(4, i16(g >> (b & 15)) + u16(e << (a & 15)));
  it.put(5, __builtin_elementwise_add_sat(as<Vector<i16, 2>>(x), as<Vector<i16, 2>>(y)).y);
  auto p = as<Vector<u16, 2>>(x), q = as<Vector<u16, 2>>(y);
  it.put(6, as<u32>(p * q + p.yx));
  it.put(7, as<u32>(__builtin_elementwise_max(p, q) - (p >> (q & u16(15)))));
  it.put(8, as<u32>(as<Vector<u8, 4>>(x).wxzy + as<Vector<u8, 4>>(y)));
  it.put(9, reinterpret_cast<const i8 *>(it.input)[x % 4096] + reinterpret_cast<const i16 *>(it.input)[y % 4096]);
  reinterpret_cast<u8 *>(it.results + 10 * ITEMS)[3 * it.id] = a + d;
  reinterpret_cast<u16 *>(it.results + 11 * ITEMS)[it.id] = e ^ h;
}
