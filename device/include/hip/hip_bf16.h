// __hip_bfloat16 and __hip_bfloat162: the upper half of a float.
#ifndef __WAVESMITH_HIP_BF16_H
#define __WAVESMITH_HIP_BF16_H

#include "hip_runtime.h"

#define __WAVESMITH_ONE __hip_bfloat16
#define __WAVESMITH_TWO __hip_bfloat162
#define __WAVESMITH_NATIVE __bf16
#define __WAVESMITH_WORD bfloat16
#define __WAVESMITH_WORDS bfloat162
#define __WAVESMITH_EVALUATE(name, x) name##f(x)
#define __WAVESMITH_CONVERSIONS 1
#define __WAVESMITH_OPERATORS 1
#include "../wavesmith/hip_narrow_float.h"

__WAVESMITH_BOTH __hip_bfloat16 __double2bfloat16(double __x) { return __x; }

__WAVESMITH_BOTH __hip_bfloat162 __hisnan2(__hip_bfloat162 __p) { return {__hisnan(__p.x), __hisnan(__p.y)}; }
__WAVESMITH_BOTH __hip_bfloat162 __hisinf2(__hip_bfloat162 __p) { return {__hisinf(__p.x), __hisinf(__p.y)}; }

#define __WAVESMITH_BOTH_LANES(name)                                                                 \
  __WAVESMITH_BOTH bool __hb##name##2(__hip_bfloat162 __p, __hip_bfloat162 __q) {                    \
    return __h##name(__p.x, __q.x) && __h##name(__p.y, __q.y);                                       \
  }
__WAVESMITH_BOTH_LANES(equ)
__WAVESMITH_BOTH_LANES(neu)
__WAVESMITH_BOTH_LANES(ltu)
__WAVESMITH_BOTH_LANES(leu)
__WAVESMITH_BOTH_LANES(gtu)
__WAVESMITH_BOTH_LANES(geu)
#undef __WAVESMITH_BOTH_LANES

__WAVESMITH_BOTH bool operator<=(__hip_bfloat16 __x, __hip_bfloat16 __y) { return __hle(__x, __y); }
__WAVESMITH_BOTH bool operator>=(__hip_bfloat16 __x, __hip_bfloat16 __y) { return __hge(__x, __y); }
__WAVESMITH_BOTH bool operator<=(__hip_bfloat162 __p, __hip_bfloat162 __q) { return __hble2(__p, __q); }
__WAVESMITH_BOTH bool operator>=(__hip_bfloat162 __p, __hip_bfloat162 __q) { return __hbge2(__p, __q); }

#endif
