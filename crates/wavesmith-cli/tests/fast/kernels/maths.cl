// flags: -O3
// flags: -cl-denorms-are-zero
#include "harness.h"

// Numbers of ordinary size, and in the second work-group any bits at all.
#define OF_EACH_SIZE(T, bits, put)                                                                                     \
  KERNEL(T##_powers) {                                                                                                 \
    START; T x = group ? bits(a) : (T)((int)a * 0x1p-28f), y = (T)((int)b * 0x1p-29f);                                 \
    put(exp(x)), put(exp2(x)), put(exp10(x)), put(expm1(x)), put(log(x)), put(log2(x)), put(log10(x)), put(log1p(x));  \
    put(pow(x, y)), put(pown(x, (int)c % 9)), put(cbrt(x)), put(rsqrt(x)), put(sqrt(x)), put(hypot(x, y));             \
  }                                                                                                                    \
  KERNEL(T##_angles) {                                                                                                 \
    START; T x = group ? bits(a) : (T)((int)a * 0x1p-28f), y = (T)((int)b * 0x1p-31f);                                 \
    put(sin(x)), put(cos(x)), put(tan(x)), put(sinpi(x)), put(asin(y)), put(atan2(x, y)), put(tanh(x)), put(asinh(x)); \
  }                                                                                                                    \
  KERNEL(T##_others) {                                                                                                 \
    START; T x = group ? bits(a) : (T)((int)a * 0x1p-28f), y = (T)((int)b * 0x1p-29f), whole; int number;              \
    put(erf(x)), put(fmod(x, y)), put(remquo(x, y, &number)), put(number), put(frexp(x, &number)), put(number);        \
    put(fract(x, &whole)), put(whole), put(ldexp(x, (int)c >> 23)), put(nextafter(x, y)), put(ilogb(x));               \
  }

#define HALF(word) as_half((ushort)word)
#define DOUBLE(word) as_double(upsample(word, c))
OF_EACH_SIZE(half, HALF, put_float)
OF_EACH_SIZE(float, as_float, put_float)
OF_EACH_SIZE(double, DOUBLE, put_double)
