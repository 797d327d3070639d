// Relaxed atomics over the device, and over the whole system with the suffix _system.
#ifndef __WAVESMITH_HIP_ATOMICS_H
#define __WAVESMITH_HIP_ATOMICS_H

#include "config.h"
#include "hip_traits.h"

namespace __wavesmith {
// The hardware's floating minimum would replace a NaN in memory, and HIP's does not.
template <bool _Lowers, int _Scope, class _Tp>
__WAVESMITH_DEVICE __when<__is_floating_point(_Tp), _Tp> __extreme(_Tp *__address, _Tp __value) {
  _Tp __old = __hip_atomic_load(__address, __ATOMIC_RELAXED, _Scope);
  for (;;) {
    _Tp __low = _Lowers ? __value : __old, __high = _Lowers ? __old : __value;
    bool __improves = __low < __high || (__low == __high && __builtin_signbit(__low));
    if (!__improves ||
        __hip_atomic_compare_exchange_weak(__address, &__old, __value, __ATOMIC_RELAXED, __ATOMIC_RELAXED, _Scope))
      return __old;
  }
}
template <bool _Lowers, int _Scope, class _Tp>
__WAVESMITH_DEVICE __when<__is_integral(_Tp), _Tp> __extreme(_Tp *__address, _Tp __value) {
  return _Lowers ? __hip_atomic_fetch_min(__address, __value, __ATOMIC_RELAXED, _Scope)
                 : __hip_atomic_fetch_max(__address, __value, __ATOMIC_RELAXED, _Scope);
}
} // namespace __wavesmith

#define __WAVESMITH_ATOMIC(name, ...)                                                                \
  template <class _Tp> __WAVESMITH_DEVICE _Tp name(_Tp *__address, __wavesmith::__converted<_Tp> __value) { \
    return __VA_ARGS__;                                                                              \
  }
#define __WAVESMITH_ATOMICS(suffix, scope)                                                           \
  __WAVESMITH_ATOMIC(atomicAdd##suffix, __hip_atomic_fetch_add(__address, __value, __ATOMIC_RELAXED, scope)) \
  __WAVESMITH_ATOMIC(atomicSub##suffix, __hip_atomic_fetch_add(__address, -__value, __ATOMIC_RELAXED, scope)) \
  __WAVESMITH_ATOMIC(atomicAnd##suffix, __hip_atomic_fetch_and(__address, __value, __ATOMIC_RELAXED, scope)) \
  __WAVESMITH_ATOMIC(atomicOr##suffix, __hip_atomic_fetch_or(__address, __value, __ATOMIC_RELAXED, scope)) \
  __WAVESMITH_ATOMIC(atomicXor##suffix, __hip_atomic_fetch_xor(__address, __value, __ATOMIC_RELAXED, scope)) \
  __WAVESMITH_ATOMIC(atomicExch##suffix, __hip_atomic_exchange(__address, __value, __ATOMIC_RELAXED, scope)) \
  __WAVESMITH_ATOMIC(atomicMin##suffix, __wavesmith::__extreme<true, scope>(__address, __value))     \
  __WAVESMITH_ATOMIC(atomicMax##suffix, __wavesmith::__extreme<false, scope>(__address, __value))    \
  template <class _Tp>                                                                               \
  __WAVESMITH_DEVICE _Tp atomicCAS##suffix(_Tp *__address, __wavesmith::__converted<_Tp> __old,      \
                                           __wavesmith::__converted<_Tp> __value) {                  \
    __hip_atomic_compare_exchange_strong(__address, &__old, __value, __ATOMIC_RELAXED, __ATOMIC_RELAXED, scope); \
    return __old;                                                                                    \
  }

__WAVESMITH_ATOMICS(, __HIP_MEMORY_SCOPE_AGENT)
__WAVESMITH_ATOMICS(_system, __HIP_MEMORY_SCOPE_SYSTEM)

// An unsafe atomic may use an instruction that works only on the device's own memory, and that
// may flush denormals. A safe one may not.
template <class _Tp> __WAVESMITH_DEVICE _Tp unsafeAtomicAdd(_Tp *__address, __wavesmith::__converted<_Tp> __value) {
  [[clang::atomic(no_remote_memory, no_fine_grained_memory, ignore_denormal_mode)]] {
    return __hip_atomic_fetch_add(__address, __value, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
  }
}
template <class _Tp> __WAVESMITH_DEVICE _Tp safeAtomicAdd(_Tp *__address, __wavesmith::__converted<_Tp> __value) {
  [[clang::atomic(remote_memory, fine_grained_memory, no_ignore_denormal_mode)]] {
    return __hip_atomic_fetch_add(__address, __value, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
  }
}
__WAVESMITH_ATOMIC(unsafeAtomicMin, atomicMin(__address, __value))
__WAVESMITH_ATOMIC(unsafeAtomicMax, atomicMax(__address, __value))
__WAVESMITH_ATOMIC(safeAtomicMin, atomicMin(__address, __value))
__WAVESMITH_ATOMIC(safeAtomicMax, atomicMax(__address, __value))

#undef __WAVESMITH_ATOMIC
#undef __WAVESMITH_ATOMICS

__WAVESMITH_DEVICE void atomicAddNoRet(float *__address, float __value) { unsafeAtomicAdd(__address, __value); }

__WAVESMITH_DEVICE unsigned atomicInc(unsigned *__address, unsigned __last) {
  return __builtin_amdgcn_atomic_inc32(__address, __last, __ATOMIC_RELAXED, "agent");
}
__WAVESMITH_DEVICE unsigned atomicDec(unsigned *__address, unsigned __last) {
  return __builtin_amdgcn_atomic_dec32(__address, __last, __ATOMIC_RELAXED, "agent");
}

#endif
