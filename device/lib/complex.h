// C99's complex maths for one floating type, over ocml.
#include "precision.h"

typedef REAL _Complex Complex;
typedef OcmlReal Pair __attribute__((ext_vector_type(2)));

static Complex make(Real re, Real im) { return __builtin_complex(re, im); }
static Complex from_pair(Pair z) { return make(z.x, z.y); }
static Pair to_pair(Complex z) { return (Pair){__real__ z, __imag__ z}; }
static int is_infinite(Complex z) { return __builtin_isinf(__real__ z) || __builtin_isinf(__imag__ z); }

#define UNARY(name)                                                                                  \
  Pair OCML(name)(Pair);                                                                             \
  EXPORT(Complex, NAMED(name), (Complex z), (z)) { return from_pair(OCML(name)(to_pair(z))); }

UNARY(cacos) UNARY(casin) UNARY(catan) UNARY(ccos) UNARY(csin) UNARY(ctan)
UNARY(cacosh) UNARY(casinh) UNARY(catanh) UNARY(ccosh) UNARY(csinh) UNARY(ctanh)
UNARY(cexp) UNARY(clog) UNARY(csqrt)

OcmlReal OCML(hypot)(OcmlReal, OcmlReal);
OcmlReal OCML(atan2)(OcmlReal, OcmlReal);
OcmlReal OCML(sin)(OcmlReal);
OcmlReal OCML(cos)(OcmlReal);

EXPORT(Real, NAMED(creal), (Complex z), (z)) { return __real__ z; }
EXPORT(Real, NAMED(cimag), (Complex z), (z)) { return __imag__ z; }
EXPORT(Real, NAMED(cabs), (Complex z), (z)) { return OCML(hypot)(__real__ z, __imag__ z); }
EXPORT(Real, NAMED(carg), (Complex z), (z)) { return OCML(atan2)(__imag__ z, __real__ z); }
EXPORT(Complex, NAMED(conj), (Complex z), (z)) { return ~z; }

EXPORT(Complex, NAMED(cproj), (Complex z), (z)) {
  return is_infinite(z) ? make(__builtin_inff(), BUILTIN(copysign)(0, __imag__ z)) : z;
}

EXPORT(Complex, NAMED(cpow), (Complex base, Complex power), (base, power)) {
  return from_pair(OCML(cexp)(to_pair(power * from_pair(OCML(clog)(to_pair(base))))));
}

// SYCL's, with the meaning of std::polar.
EXPORT(Complex, NAMED(cpolar), (Real radius, Real angle), (radius, angle)) {
  return make(radius * OCML(cos)(angle), angle == 0 ? angle : radius * OCML(sin)(angle));
}

// The compiler calls these for * and /. In C11's Annex G, a number with one infinite part is
// infinite even if the other is NaN, so a result of two NaNs gets a second look.
#ifdef MULTIPLY
static int is_lost(Complex z) { return __builtin_isnan(__real__ z) && __builtin_isnan(__imag__ z); }
static int is_finite(Complex z) { return __builtin_isfinite(__real__ z) && __builtin_isfinite(__imag__ z); }
static Complex scaled(Complex z, Real factor) { return make(__real__ z * factor, __imag__ z * factor); }

static Complex plain_product(Complex z, Complex w) {
  Real a = __real__ z, b = __imag__ z, c = __real__ w, d = __imag__ w;
  return make(a * c - b * d, a * d + b * c);
}

// A finite number that points the same way as `z`.
static Complex direction(Complex z) {
  Real parts[] = {__real__ z, __imag__ z};
  for (int i = 0; i < 2; i++)
    if (is_infinite(z) || __builtin_isnan(parts[i]))
      parts[i] = BUILTIN(copysign)(__builtin_isinf(parts[i]) != 0, parts[i]);
  return make(parts[0], parts[1]);
}

EXPORT(Complex, MULTIPLY, (Real a, Real b, Real c, Real d), (a, b, c, d)) {
  Complex z = make(a, b), w = make(c, d), product = plain_product(z, w);
  if (is_lost(product) &&
      (is_infinite(z) || is_infinite(w) || is_infinite(make(a * c, b * d)) || is_infinite(make(a * d, b * c))))
    return scaled(plain_product(direction(z), direction(w)), __builtin_inff());
  return product;
}

// Scales `z` so that its larger part is near 1, and adds the power of two to `*power` with `sign`.
static Complex normalised(Complex z, int *power, int sign) {
  int own = 0;
  if (is_finite(z))
    BUILTIN(frexp)(BUILTIN(fmax)(BUILTIN(fabs)(__real__ z), BUILTIN(fabs)(__imag__ z)), &own);
  *power += sign * own;
  return make(BUILTIN(ldexp)(__real__ z, -own), BUILTIN(ldexp)(__imag__ z, -own));
}

EXPORT(Complex, DIVIDE, (Real a, Real b, Real c, Real d), (a, b, c, d)) {
  int power = 0;
  Complex z = normalised(make(a, b), &power, 1), w = normalised(make(c, d), &power, -1);
  Complex top = plain_product(z, ~w);
  Real bottom = __real__ w * __real__ w + __imag__ w * __imag__ w;
  Complex quotient = make(BUILTIN(ldexp)(__real__ top / bottom, power), BUILTIN(ldexp)(__imag__ top / bottom, power));
  if (!is_lost(quotient))
    return quotient;
  if (w == 0)
    return scaled(z, BUILTIN(copysign)(__builtin_inff(), c));
  if (is_infinite(z) && is_finite(w))
    return scaled(plain_product(direction(z), ~w), __builtin_inff());
  if (is_finite(z) && is_infinite(w))
    return scaled(plain_product(z, ~direction(w)), 0);
  return quotient;
}
#endif
