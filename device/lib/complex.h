// C99's complex maths for one floating type, over ocml.
#include "precision.h"

typedef REAL _Complex Complex;
typedef OcmlReal Pair __attribute__((ext_vector_type(2)));

static Complex make(Real re, Real im) { return __builtin_complex(re, im); }
static Complex from_pair(Pair z) { return make(z.x, z.y); }
static Pair to_pair(Complex z) { return (Pair){__real__ z, __imag__ z}; }
static int is_infinite(Complex z) { return __builtin_isinf(__real__ z) || __builtin_isinf(__imag__ z); }
static Complex times_i(Complex z) { return make(-__imag__ z, __real__ z); }
static Complex over_i(Complex z) { return make(__imag__ z, -__real__ z); }
static Complex scaled(Complex z, Real factor) { return make(__real__ z * factor, __imag__ z * factor); }

#define LN2 ((Real)0.693147180559945309417)
#define UNARY(name) EXPORT(Complex, NAMED(name), (Complex z), (z))
#define BY_OCML(name, z) from_pair(OCML(name)(to_pair(z)))

// ocml does the work. What is added here covers the arguments for which it strays from C's Annex G.
Pair OCML(cacosh)(Pair), OCML(casinh)(Pair), OCML(catanh)(Pair), OCML(ccosh)(Pair), OCML(csinh)(Pair);
Pair OCML(ctanh)(Pair), OCML(cexp)(Pair), OCML(clog)(Pair), OCML(csqrt)(Pair);
OcmlReal OCML(log)(OcmlReal);

UNARY(clog) { return BY_OCML(clog, z); }
UNARY(csqrt) { return BY_OCML(csqrt, z); }

// For functions that grow as e^|x|. Where that overflows, its product with a small sine may not.
static inline Complex in_steps(Pair function(Pair), Real x, Real y, bool grows_leftwards) {
  const Real highest = BY_WIDTH(88, 708), step = BY_WIDTH(68, 688);
  const Real growth = BY_WIDTH(3.404276049931740521376907e29, 6.231657119844267706438579e298);
  int steps = 0;
  for (; steps < 2 && (grows_leftwards ? BUILTIN(fabs)(x) : x) > highest; steps++)
    x -= BUILTIN(copysign)(step, x);
  Complex result = from_pair(function((Pair){x, y}));
  while (steps--)
    result = scaled(result, growth);
  return result;
}

UNARY(cexp) {
  // The zeros that an x of minus infinity gives have the signs of the cosine and the sine.
  const Real vanishing = -2000, x = __real__ z, y = __imag__ z;
  return in_steps(OCML(cexp), x < vanishing && __builtin_isfinite(y) ? vanishing : x, y, false);
}

UNARY(csinh) { return in_steps(OCML(csinh), __real__ z, __imag__ z, true); }

UNARY(ccosh) {
  z = __builtin_signbit(__real__ z) ? -z : z;
  return in_steps(OCML(ccosh), __real__ z, __imag__ z, true);
}

UNARY(ctanh) {
  Complex result = BY_OCML(ctanh, z);
  return make(__real__ z == 0 ? __real__ z : __real__ result, __imag__ result);
}

// So near to a branch point that the square of the distance is lost, where the first term of a series will do.
static bool is_beside_one(Real along, Real across) {
  return BUILTIN(fabs)(along) == 1 && BUILTIN(fabs)(across) < BY_WIDTH(0x1p-46, 0x1p-104);
}
static Real root(Real x) { return __builtin_elementwise_sqrt(BUILTIN(fabs)(x)); }

UNARY(cacosh) {
  Real x = __real__ z, y = __imag__ z;
  if (is_beside_one(x, y))
    return make(root(y), BUILTIN(copysign)(x > 0 ? root(y) : PI - root(y), y));
  return x == 0 && __builtin_isnan(y) ? make(y, PI / 2) : BY_OCML(cacosh, z);
}

UNARY(casinh) {
  Real x = __real__ z, y = __imag__ z;
  if (is_beside_one(y, x))
    return make(BUILTIN(copysign)(root(x), x), BUILTIN(copysign)(PI / 2 - root(x), y));
  return __builtin_isnan(x) && y == 0 ? z : BY_OCML(casinh, z);
}

UNARY(catanh) {
  Real x = __real__ z, y = __imag__ z;
  if (is_beside_one(x, y) && y != 0)
    return make(x * (LN2 - OCML(log)(BUILTIN(fabs)(y))) / 2, BUILTIN(copysign)(PI / 4, y));
  return BY_OCML(catanh, z);
}

// Annex G defines the circular functions by the hyperbolic ones.
#define OWN(name) JOIN(__devicelib_, NAMED(name))
UNARY(ccos) { return OWN(ccosh)(times_i(z)); }
UNARY(csin) { return over_i(OWN(csinh)(times_i(z))); }
UNARY(ctan) { return over_i(OWN(ctanh)(times_i(z))); }
UNARY(casin) { return over_i(OWN(casinh)(times_i(z))); }
UNARY(catan) { return over_i(OWN(catanh)(times_i(z))); }

UNARY(cacos) {
  Complex hyperbolic = OWN(cacosh)(z);
  return make(BUILTIN(fabs)(__imag__ hyperbolic), -BUILTIN(copysign)(__real__ hyperbolic, __imag__ z));
}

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
  return OWN(cexp)(power * OWN(clog)(base));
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
