// flags: -ffp-contract=off
// flags: -ffp-contract=off -fgpu-flush-denormals-to-zero
#include "harness.h"

template <class T, class Bits> __device__ T from(Bits bits) { return __builtin_bit_cast(T, bits); }

// One in four is a zero, an infinity, a NaN or a denormal.
__device__ uint edgy(uint bits, uint sign, uint infinity) {
  const uint edges[] = {0, infinity, sign - 1, bits >> 9 & 31};
  return bits >> 4 & 3 ? bits : edges[bits >> 6 & 3] | (bits & sign);
}

template <class T> __device__ void exactly_rounded(uint *cell, T x, T y, T z, int n) {
  put_double(T(x + y)), put_double(T(x - y)), put_double(T(x * y)), put_double(T(x / y)), put_double(T(T(1) / y));
  put_double(T(-x * __builtin_elementwise_abs(y))), put_double(__builtin_elementwise_fma(x, y, z));
  put_double(__builtin_elementwise_sqrt(x)), put_double(__builtin_elementwise_floor(x));
  put_double(__builtin_elementwise_round(x)), put_double(__builtin_elementwise_roundeven(x));
  put_double(__builtin_elementwise_copysign(x, T(n))), put_double(__builtin_elementwise_maximum(x, y));
  put_double(T(n)), put_double(T(uint(n) >> 12)), put_double(T(x + T(0))), put_double(T(T(0) - x));
  put(x < y), put(!(x >= z)), put(x == x), put(__builtin_isinf(x)), put(__builtin_isnormal(x));
  if (x > T(-100) && x < T(100)) put(int(x)), put_long(long(x));
}

KERNEL(halves) {
  START;
  auto half = [](uint bits) { return from<_Float16>((unsigned short)edgy(bits, 0x8000, 0x7c00)); };
  exactly_rounded(cell, half(a), half(b), half(uniform), int(c) >> 14);
}

KERNEL(bfloats) {
  START;
  auto bfloat = [](uint bits) { return from<__bf16>((unsigned short)edgy(bits, 0x8000, 0x7f80)); };
  exactly_rounded(cell, bfloat(a), bfloat(b), bfloat(uniform), int(c) >> 8);
}

KERNEL(singles) {
  START;
  auto single = [](uint bits) { return from<float>(edgy(bits, 1u << 31, 0x7f800000)); };
  exactly_rounded(cell, single(a), single(b), single(uniform), c);
}

KERNEL(doubles) {
  START;
  auto wide = [](uint bits) { return from<double>((unsigned long)edgy(bits, 1u << 31, 0x7ff00000) << 32 | (bits >> 4 & 3) * bits); };
  exactly_rounded(cell, wide(a), wide(b), wide(uniform), c);
}

KERNEL(narrowing) {
  START;
  double wide = (int)a / double(b >> c % 32 | 1);
  put_float(wide), put_float(_Float16(wide)), put_float(_Float16(float(wide))), put_float(__bf16(float(wide)));
  put_float((long)a << 32 | b), put_double((unsigned long)a << 32 | b), put_float(_Float16(long(a) >> c % 32));
}

KERNEL(pairs_of_halves) {
  START;
  typedef _Float16 Pair __attribute__((ext_vector_type(2)));
  Pair x = from<Pair>(a), y = from<Pair>(b), sum = from<Pair>(uniform & 0x3fff3fff);
  for (uint i = 0; i < c % 4; i++) sum = __builtin_elementwise_fma(x, -y.yx, sum) * Pair{0.5, 3};
  put_float(sum.x), put_float(sum.y), put_float((x + y).y), put_float(float(x.x) * float(y.y));
}
