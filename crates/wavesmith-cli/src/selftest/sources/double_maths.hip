// The maths library's functions of doubles.
#include "common.h"

KERNEL(double_maths) {
  double x = it.wide_unit(0), y = it.wide_unit(1), large = ldexp(x, it.word(4) % 60);
  it.put_double(0, sin(large));
  it.put_double(1, exp(x * 200 - 300));
  it.put_double(2, log(large + 1));
  it.put_double(3, pow(x, y * 5));
  it.put_double(4, atan(y - 1.5));
  it.put_double(5, sqrt(large));
  it.put_double(6, rsqrt(y));
}
