// The maths library's functions of floats.
#include "common.h"

KERNEL(float_maths) {
  float x = it.unit(0), y = it.unit(1), large = ldexpf(x, it.word(2) % 40);
  it.put_float(0, sinf(large));
  it.put_float(1, cosf(y * 10));
  it.put_float(2, expf(x * 20 - 30));
  it.put_float(3, logf(large + 1));
  it.put_float(4, powf(x, y * 5));
  it.put_float(5, atan2f(x - 1.5f, y));
  it.put_float(6, tanhf(x - 1.5f));
  it.put_float(7, erff(y - 1));
  it.put_float(8, cbrtf(large));
  it.put_float(9, fmodf(large, y));
}
