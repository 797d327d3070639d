// Floats of any bits, with denormals and infinities. IEEE 754 fixes each result.
#include "common.h"

KERNEL(floats) {
  float a = as<float>(it.word(0)), b = as<float>(it.word(1)), c = as<float>(it.word(2));
  float x = it.unit(3), y = it.unit(4), z = it.unit(5);
  it.put_float(0, a + b);
  it.put_float(1, a * -b);
  it.put_float(2, fmaf(a, b, fabsf(c)));
  it.put_float(3, a / b);
  it.put_float(4, __builtin_sqrtf(a));
  it.put_float(5, x * y - z);
  it.put_float(6, x / y);
  it.put_float(7, fminf(fmaxf(x, y), z));
  it.put_float(8, floorf(x * 100) + rintf(y * 1000) - truncf(z * -10));
  it.put_float(9, ldexpf(x, int(it.word(6) % 300) - 160));
  it.put_float(10, a < b ? c : a != a ? x : copysignf(y, b));
  Vector<float, 2> pair = __builtin_elementwise_fma(Vector<float, 2>{x, y}, Vector<float, 2>{z, a}, Vector<float, 2>{b, x});
  it.put_float(11, pair.x);
  it.put_float(12, pair.y);
}
