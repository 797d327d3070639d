// C99's real maths for one floating type, over ocml.
#include "precision.h"

#include <limits.h>

// ocml returns second results through pointers to private memory.
#define PRIVATE __attribute__((address_space(5)))

#define UNARY(name)                                                                                  \
  OcmlReal OCML(name)(OcmlReal);                                                                     \
  EXPORT(Real, NAMED(name), (Real x), (x)) { return OCML(name)(x); }
#define BINARY(name)                                                                                 \
  OcmlReal OCML(name)(OcmlReal, OcmlReal);                                                           \
  EXPORT(Real, NAMED(name), (Real x, Real y), (x, y)) { return OCML(name)(x, y); }

UNARY(acos) UNARY(asin) UNARY(atan) UNARY(cos) UNARY(sin) UNARY(tan)
UNARY(acosh) UNARY(asinh) UNARY(atanh) UNARY(cosh) UNARY(sinh) UNARY(tanh)
UNARY(exp) UNARY(exp10) UNARY(exp2) UNARY(log) UNARY(log10) UNARY(log2) UNARY(logb)
UNARY(cbrt) UNARY(rsqrt) UNARY(erf) UNARY(erfc) UNARY(lgamma)
UNARY(ceil) UNARY(floor) UNARY(nearbyint) UNARY(rint) UNARY(round) UNARY(trunc) UNARY(fabs)

BINARY(atan2) BINARY(hypot) BINARY(pow) BINARY(fmod) BINARY(remainder)
BINARY(copysign) BINARY(fdim) BINARY(fmax) BINARY(fmin) BINARY(nextafter)

// ocml gets the sign of zero wrong in these.
OcmlReal OCML(cospi)(OcmlReal), OCML(sinpi)(OcmlReal), OCML(expm1)(OcmlReal), OCML(log1p)(OcmlReal);
static bool is_negligible(Real x) { return BUILTIN(fabs)(x) < (Real)0x1p-60; }

EXPORT(Real, NAMED(expm1), (Real x), (x)) { return is_negligible(x) ? x : OCML(expm1)(x); }
EXPORT(Real, NAMED(log1p), (Real x), (x)) { return is_negligible(x) ? x : OCML(log1p)(x); }
EXPORT(Real, NAMED(cospi), (Real x), (x)) { return OCML(cospi)(x) + 0; }
EXPORT(Real, NAMED(sinpi), (Real x), (x)) {
  Real sine = OCML(sinpi)(x);
  return sine == 0 ? BUILTIN(copysign)(0, x) : sine;
}

// Below zero ocml loses up to seven bits of a float, and gives +0 too soon. So x is raised into range
// by gamma(x) = gamma(x + 1) / x, and then reflected.
OcmlReal OCML(tgamma)(OcmlReal);
EXPORT(Real, NAMED(tgamma), (Real x), (x)) {
  const Real lowest = BY_WIDTH(-33, -169), underflow = BY_WIDTH(-43, -185);
  bool reflects = x < -1 && x != BUILTIN(floor)(x);
  if (reflects && x < underflow)
    return x / 2 - BUILTIN(floor)(x / 2) < (Real)0.5 ? (Real)0.0 : (Real)-0.0;
  Real divisor = 1;
  for (; reflects && x < lowest; x += 1)
    divisor *= x;
  Real gamma = OCML(tgamma)(reflects ? -x : x);
  return reflects ? -PI / (x * OCML(sinpi)(x) * gamma) / divisor : gamma;
}

// C wants these correctly rounded, whatever OpenCL's controls would allow ocml.
EXPORT(Real, NAMED(sqrt), (Real x), (x)) { return __builtin_elementwise_sqrt(x); }
EXPORT(Real, NAMED(fma), (Real x, Real y, Real z), (x, y, z)) { return __builtin_elementwise_fma(x, y, z); }

EXPORT(long, NAMED(lrint), (Real x), (x)) { return OCML(rint)(x); }
EXPORT(long, NAMED(lround), (Real x), (x)) { return OCML(round)(x); }
EXPORT(long long, NAMED(llrint), (Real x), (x)) { return OCML(rint)(x); }
EXPORT(long long, NAMED(llround), (Real x), (x)) { return OCML(round)(x); }

int OCML(ilogb)(OcmlReal);
EXPORT(int, NAMED(ilogb), (Real x), (x)) { return OCML(ilogb)(x); }

OcmlReal OCML(ldexp)(OcmlReal, int);
EXPORT(Real, NAMED(ldexp), (Real x, int power), (x, power)) { return OCML(ldexp)(x, power); }
EXPORT(Real, NAMED(scalbn), (Real x, int power), (x, power)) { return OCML(ldexp)(x, power); }
EXPORT(Real, NAMED(scalbln), (Real x, long power), (x, power)) {
  return OCML(ldexp)(x, power < INT_MIN ? INT_MIN : power > INT_MAX ? INT_MAX : power);
}

OcmlReal OCML(frexp)(OcmlReal, PRIVATE int *);
EXPORT(Real, NAMED(frexp), (Real x, int *power), (x, power)) {
  int second;
  Real fraction = OCML(frexp)(x, (PRIVATE int *)&second);
  *power = second;
  return fraction;
}

OcmlReal OCML(modf)(OcmlReal, PRIVATE OcmlReal *);
EXPORT(Real, NAMED(modf), (Real x, Real *whole), (x, whole)) {
  OcmlReal second;
  Real fraction = OCML(modf)(x, (PRIVATE OcmlReal *)&second);
  *whole = second;
  return fraction;
}

OcmlReal OCML(remquo)(OcmlReal, OcmlReal, PRIVATE int *);
EXPORT(Real, NAMED(remquo), (Real x, Real y, int *quotient), (x, y, quotient)) {
  int second;
  Real remainder = OCML(remquo)(x, y, (PRIVATE int *)&second);
  *quotient = second;
  return remainder;
}

OcmlReal OCML(sincos)(OcmlReal, PRIVATE OcmlReal *);
EXPORT(void, NAMED(sincos), (Real x, Real *sine, Real *cosine), (x, sine, cosine)) {
  OcmlReal second;
  *sine = OCML(sincos)(x, (PRIVATE OcmlReal *)&second);
  *cosine = second;
}

EXPORT(Real, NAMED(nexttoward), (Real x, long double y), (x, y)) {
  if (x < y || x > y)
    return OCML(nextafter)(x, x < y ? __builtin_inff() : -__builtin_inff());
  return x == y ? y : x + y;
}

// C leaves the meaning of the tag to the library, and here it has none.
EXPORT(Real, NAMED(nan), ([[maybe_unused]] const char *tag), (tag)) { return __builtin_nanf(""); }
