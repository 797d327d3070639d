// bfloat16, which most GPUs compute as floats and round by integer arithmetic.
#include "common.h"

KERNEL(bfloats) {
  // The exponents are near each other, so that sums have to round.
  auto number = [&](u32 n) { return as<__bf16>(u16((it.word(n) & 0x83ff) | 0x3c00)); };
  __bf16 a = number(0), b = number(1), c = number(2);
  __bf16 sum = a + b, product = a * c, quotient = b / c, rounded = __bf16(it.unit(3));
  it.put(0, as<u16>(sum));
  it.put(1, as<u16>(product));
  it.put(2, as<u16>(quotient));
  it.put(3, as<u16>(rounded));
  it.put(4, as<u16>(a < b ? __bf16(-c) : c));
  it.put_float(5, float(sum) * float(product));
}
