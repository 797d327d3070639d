// C99's real maths, with exp10, sincos, sinpi, cospi and rsqrt.
#ifndef __WAVESMITH_MATH_H
#define __WAVESMITH_MATH_H

#include "wavesmith/config.h"
#include "wavesmith/hip_maths.h"
#include "wavesmith/math_constants.h"

typedef float float_t;
typedef double double_t;

#define FP_NAN 0
#define FP_INFINITE 1
#define FP_ZERO 2
#define FP_SUBNORMAL 3
#define FP_NORMAL 4
#define FP_ILOGB0 (-__INT_MAX__ - 1)
#define FP_ILOGBNAN __INT_MAX__

// An error shows only in the result: there is no errno, and no exception flag is kept.
#define MATH_ERRNO 1
#define MATH_ERREXCEPT 2
#define math_errhandling 0

// C++ has functions of these names.
#ifndef __cplusplus
#define fpclassify(x) __builtin_fpclassify(FP_NAN, FP_INFINITE, FP_NORMAL, FP_SUBNORMAL, FP_ZERO, x)
#define isfinite(x) __builtin_isfinite(x)
#define isinf(x) __builtin_isinf(x)
#define isnan(x) __builtin_isnan(x)
#define isnormal(x) __builtin_isnormal(x)
#define signbit(x) __builtin_signbit(x)
#define isgreater(x, y) __builtin_isgreater(x, y)
#define isgreaterequal(x, y) __builtin_isgreaterequal(x, y)
#define isless(x, y) __builtin_isless(x, y)
#define islessequal(x, y) __builtin_islessequal(x, y)
#define islessgreater(x, y) __builtin_islessgreater(x, y)
#define isunordered(x, y) __builtin_isunordered(x, y)
#endif

// Declares, with `D`, the functions of type `T`, whose names end in `s`.
#define __WAVESMITH_REAL_FUNCTIONS(D, T, s)                                                          \
  D(T acos##s(T)); D(T acosh##s(T)); D(T asin##s(T)); D(T asinh##s(T)); D(T atan##s(T));             \
  D(T atanh##s(T)); D(T cbrt##s(T)); D(T ceil##s(T)); D(T cos##s(T)); D(T cosh##s(T));               \
  D(T cospi##s(T)); D(T erf##s(T)); D(T erfc##s(T)); D(T exp##s(T)); D(T exp10##s(T));               \
  D(T exp2##s(T)); D(T expm1##s(T)); D(T fabs##s(T)); D(T floor##s(T)); D(T lgamma##s(T));           \
  D(T log##s(T)); D(T log10##s(T)); D(T log1p##s(T)); D(T log2##s(T)); D(T logb##s(T));              \
  D(T nearbyint##s(T)); D(T rint##s(T)); D(T round##s(T)); D(T rsqrt##s(T)); D(T sin##s(T));         \
  D(T sinh##s(T)); D(T sinpi##s(T)); D(T sqrt##s(T)); D(T tan##s(T)); D(T tanh##s(T));               \
  D(T tgamma##s(T)); D(T trunc##s(T));                                                               \
  D(T atan2##s(T, T)); D(T copysign##s(T, T)); D(T fdim##s(T, T)); D(T fmax##s(T, T));               \
  D(T fmin##s(T, T)); D(T fmod##s(T, T)); D(T hypot##s(T, T)); D(T nextafter##s(T, T));              \
  D(T pow##s(T, T)); D(T remainder##s(T, T));                                                        \
  D(T fma##s(T, T, T)); D(T frexp##s(T, int *)); D(T ldexp##s(T, int)); D(T scalbn##s(T, int));      \
  D(T scalbln##s(T, long)); D(T modf##s(T, T *)); D(T remquo##s(T, T, int *));                       \
  D(T nan##s(const char *)); D(int ilogb##s(T)); D(long lrint##s(T)); D(long lround##s(T));          \
  D(long long llrint##s(T)); D(long long llround##s(T)); D(void sincos##s(T, T *, T *))

// In HIP, the device has its float and double functions from Clang's header.
#define __WAVESMITH_PLAIN(...) __WAVESMITH_C __VA_ARGS__
__WAVESMITH_REAL_FUNCTIONS(__WAVESMITH_PLAIN, float, f);
__WAVESMITH_REAL_FUNCTIONS(__WAVESMITH_PLAIN, double, );
__WAVESMITH_REAL_FUNCTIONS(__WAVESMITH_DECLARE, long double, l);
#undef __WAVESMITH_PLAIN
#undef __WAVESMITH_REAL_FUNCTIONS

__WAVESMITH_DECLARE(float nexttowardf(float, long double));
__WAVESMITH_DECLARE(double nexttoward(double, long double));
__WAVESMITH_DECLARE(long double nexttowardl(long double, long double));

#endif
