// C99's complex maths.
#ifndef __WAVESMITH_COMPLEX_H
#define __WAVESMITH_COMPLEX_H

#include "wavesmith/config.h"

// C++ gets C's functions beside its own class, but not the two macros that would break ordinary names.
#ifdef __cplusplus
#include <complex>
#else
#define complex _Complex
#define I _Complex_I
#endif
#define _Complex_I (__extension__ 1.0iF)
#define CMPLX(x, y) __builtin_complex((double)(x), (double)(y))
#define CMPLXF(x, y) __builtin_complex((float)(x), (float)(y))
#define CMPLXL(x, y) __builtin_complex((long double)(x), (long double)(y))

// Declares, with `D`, the functions of the complex type `C` over `T`, whose names end in `s`.
#define __WAVESMITH_COMPLEX_FUNCTIONS(D, C, T, s)                                                    \
  D(C cacos##s(C)); D(C cacosh##s(C)); D(C casin##s(C)); D(C casinh##s(C)); D(C catan##s(C));        \
  D(C catanh##s(C)); D(C ccos##s(C)); D(C ccosh##s(C)); D(C cexp##s(C)); D(C clog##s(C));            \
  D(C conj##s(C)); D(C cproj##s(C)); D(C csin##s(C)); D(C csinh##s(C)); D(C csqrt##s(C));            \
  D(C ctan##s(C)); D(C ctanh##s(C)); D(C cpow##s(C, C)); D(T cabs##s(C)); D(T carg##s(C));           \
  D(T cimag##s(C)); D(T creal##s(C))

__WAVESMITH_COMPLEX_FUNCTIONS(__WAVESMITH_DECLARE, float _Complex, float, f);
__WAVESMITH_COMPLEX_FUNCTIONS(__WAVESMITH_DECLARE, double _Complex, double, );
__WAVESMITH_COMPLEX_FUNCTIONS(__WAVESMITH_DECLARE, long double _Complex, long double, l);
#undef __WAVESMITH_COMPLEX_FUNCTIONS

#endif
