// Halves of any bits, alone and in pairs. IEEE 754 fixes each result.
#include "common.h"

KERNEL(halves) {
  using Pair = Vector<_Float16, 2>;
  Pair p = as<Pair>(it.word(0)), q = as<Pair>(it.word(1)), r = as<Pair>(it.word(2));
  _Float16 sum = p.x + q.y, product = p.y * r.x;
  it.put_float(0, sum);
  it.put_float(1, product);
  it.put_float(2, __builtin_fmaf16(p.x, -q.x, __builtin_fabsf16(r.y)));
  it.put_float(3, p.x < q.x ? r.x : r.y);
  it.put_float(4, __builtin_floorf16(p.y));
  Pair fused = __builtin_elementwise_fma(p, q.yx, r), difference = p * q - r;
  it.put_float(5, fused.x);
  it.put_float(6, fused.y);
  it.put_float(7, difference.x);
  it.put_float(8, difference.y);
  it.put_float(9, __builtin_fmaf(p.x, q.y, it.unit(3)));
}
