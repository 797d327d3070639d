// HIP's complex numbers: pairs with the schoolbook formulas, which make no room for overflow or infinity.
#ifndef __WAVESMITH_HIP_COMPLEX_H
#define __WAVESMITH_HIP_COMPLEX_H

#include "hip_runtime.h"

// hiprtc's header has all of this already.
#ifndef __WAVESMITH_HIPRTC

#define __WAVESMITH_COMPLEX(Type, Real, s)                                                           \
  using Type = Real##2;                                                                              \
  __WAVESMITH_BOTH Type make_##Type(Real __re, Real __im) { return {__re, __im}; }                   \
  __WAVESMITH_BOTH Real hipCreal##s(Type __z) { return __z.x; }                                      \
  __WAVESMITH_BOTH Real hipCimag##s(Type __z) { return __z.y; }                                      \
  __WAVESMITH_BOTH Type hipConj##s(Type __z) { return {__z.x, -__z.y}; }                             \
  __WAVESMITH_BOTH Type hipCadd##s(Type __z, Type __w) { return __z + __w; }                         \
  __WAVESMITH_BOTH Type hipCsub##s(Type __z, Type __w) { return __z - __w; }                         \
  __WAVESMITH_BOTH Type hipCmul##s(Type __z, Type __w) {                                             \
    return __z * __w.x + Type{-__z.y, __z.x} * __w.y;                                                \
  }                                                                                                  \
  __WAVESMITH_BOTH Type hipCfma##s(Type __z, Type __w, Type __sum) {                                 \
    return __sum + __z * __w.x + Type{-__z.y, __z.x} * __w.y;                                        \
  }                                                                                                  \
  __WAVESMITH_BOTH Real hipCsqabs##s(Type __z) { return hipCmul##s(__z, hipConj##s(__z)).x; }        \
  __WAVESMITH_BOTH Real hipCabs##s(Type __z) { return __builtin_sqrt##s(hipCsqabs##s(__z)); }        \
  __WAVESMITH_BOTH Type hipCdiv##s(Type __z, Type __w) {                                             \
    return hipCmul##s(__z, hipConj##s(__w)) / hipCsqabs##s(__w);                                     \
  }
__WAVESMITH_COMPLEX(hipFloatComplex, float, f)
__WAVESMITH_COMPLEX(hipDoubleComplex, double, )
#undef __WAVESMITH_COMPLEX

using hipComplex = hipFloatComplex;
__WAVESMITH_BOTH hipComplex make_hipComplex(float __re, float __im) { return {__re, __im}; }
__WAVESMITH_BOTH hipFloatComplex hipComplexDoubleToFloat(hipDoubleComplex __z) { return hipFloatComplex(__z); }
__WAVESMITH_BOTH hipDoubleComplex hipComplexFloatToDouble(hipFloatComplex __z) { return hipDoubleComplex(__z); }

#endif
#endif
