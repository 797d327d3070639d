// Doubles, which take pairs of registers and a slower unit. IEEE 754 fixes each result.
#include "common.h"

KERNEL(doubles) {
  double a = as<double>(it.wide(0)), b = as<double>(it.wide(1)), x = it.wide_unit(2), y = it.wide_unit(3);
  it.put_double(0, a + b);
  it.put_double(1, a * -b);
  it.put_double(2, fma(x, y, -x));
  it.put_double(3, a / b);
  it.put_double(4, x / y);
  it.put_double(5, fmin(x * 0.7, y - 0.1));
  it.put_double(6, floor(x * 1e9) - rint(y * 1e3));
  it.put_double(7, a < b ? ldexp(x, int(it.word(0) % 2200) - 1100) : fabs(b));
}
