// __half and __half2: IEEE 754 half precision.
#ifndef __WAVESMITH_HIP_FP16_H
#define __WAVESMITH_HIP_FP16_H

#include "hip_runtime.h"

// hiprtc's header has all of this already.
#ifndef __WAVESMITH_HIPRTC

#define __WAVESMITH_ONE __half
#define __WAVESMITH_TWO __half2
#define __WAVESMITH_NATIVE _Float16
#define __WAVESMITH_WORD half
#define __WAVESMITH_WORDS half2
#define __WAVESMITH_EVALUATE(name, x) __ocml_##name##_f16(x)
#ifdef __HIP_NO_HALF_CONVERSIONS__
#define __WAVESMITH_CONVERSIONS 0
#else
#define __WAVESMITH_CONVERSIONS 1
#endif
#ifdef __HIP_NO_HALF_OPERATORS__
#define __WAVESMITH_OPERATORS 0
#else
#define __WAVESMITH_OPERATORS 1
#endif
#include "../wavesmith/hip_narrow_float.h"

#ifndef HIP_NO_HALF
using half = __half;
using half2 = __half2;
#endif

__WAVESMITH_DEVICE __half __float2half_rz(float __x) { return __half::__of(__ocml_cvtrtz_f16_f32(__x)); }
__WAVESMITH_DEVICE __half __float2half_ru(float __x) { return __half::__of(__ocml_cvtrtp_f16_f32(__x)); }
__WAVESMITH_DEVICE __half __float2half_rd(float __x) { return __half::__of(__ocml_cvtrtn_f16_f32(__x)); }

__WAVESMITH_DEVICE float amd_mixed_dot(__half2 __p, __half2 __q, float __sum, bool __saturates) {
  return __ockl_fdot2(__p.__lanes(), __q.__lanes(), __sum, __saturates);
}

// What follows gives HIP's values where the names promise others, so that a kernel tested with
// this header behaves the same when built with AMD's.

// Whatever the suffix, conversion to an integer truncates, and from one rounds to nearest.
#define __WAVESMITH_INTEGER_IN_MODE(name, Integer, mode)                                             \
  __WAVESMITH_DEVICE Integer __half2##name##mode(__half __x) { return __x.__value; }                 \
  __WAVESMITH_DEVICE __half __##name##2half##mode(Integer __x) { return __half::__of(__x); }
#define __WAVESMITH_INTEGER(name, Integer)                                                           \
  __WAVESMITH_INTEGER_IN_MODE(name, Integer, _rn)                                                    \
  __WAVESMITH_INTEGER_IN_MODE(name, Integer, _rz)                                                    \
  __WAVESMITH_INTEGER_IN_MODE(name, Integer, _ru)                                                    \
  __WAVESMITH_INTEGER_IN_MODE(name, Integer, _rd)
__WAVESMITH_INTEGER(short, short)
__WAVESMITH_INTEGER(ushort, unsigned short)
__WAVESMITH_INTEGER(int, int)
__WAVESMITH_INTEGER(uint, unsigned)
__WAVESMITH_INTEGER(ll, long long)
__WAVESMITH_INTEGER(ull, unsigned long long)
#undef __WAVESMITH_INTEGER_IN_MODE
#undef __WAVESMITH_INTEGER

// A lane for which these hold is -1.
__WAVESMITH_BOTH __half2 __hisnan2(__half2 __p) {
  return {__half::__of(-__hisnan(__p.x)), __half::__of(-__hisnan(__p.y))};
}
__WAVESMITH_BOTH __half2 __hisinf2(__half2 __p) {
  return {__half::__of(-__hisinf(__p.x)), __half::__of(-__hisinf(__p.y))};
}

// The unordered comparisons of both lanes are the ordered ones.
__WAVESMITH_BOTH bool __hbequ2(__half2 __p, __half2 __q) { return __hbeq2(__p, __q); }
__WAVESMITH_BOTH bool __hbneu2(__half2 __p, __half2 __q) { return __hbne2(__p, __q); }
__WAVESMITH_BOTH bool __hbltu2(__half2 __p, __half2 __q) { return __hblt2(__p, __q); }
__WAVESMITH_BOTH bool __hbleu2(__half2 __p, __half2 __q) { return __hble2(__p, __q); }
__WAVESMITH_BOTH bool __hbgtu2(__half2 __p, __half2 __q) { return __hbgt2(__p, __q); }
__WAVESMITH_BOTH bool __hbgeu2(__half2 __p, __half2 __q) { return __hbge2(__p, __q); }

// <= is "not >", so it holds for NaN, and for a pair it holds if either lane does.
#ifndef __HIP_NO_HALF_OPERATORS__
__WAVESMITH_BOTH bool operator<=(__half __x, __half __y) { return !(__x > __y); }
__WAVESMITH_BOTH bool operator>=(__half __x, __half __y) { return !(__x < __y); }
__WAVESMITH_BOTH bool operator<=(__half2 __p, __half2 __q) { return !(__p > __q); }
__WAVESMITH_BOTH bool operator>=(__half2 __p, __half2 __q) { return !(__p < __q); }
#endif

#endif
#endif
