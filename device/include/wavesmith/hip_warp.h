// Votes, ballots and shuffles among the lanes of a wave.
#ifndef __WAVESMITH_HIP_WARP_H
#define __WAVESMITH_HIP_WARP_H

#include "config.h"

#if __has_builtin(__builtin_amdgcn_ballot_w32)
static constexpr int warpSize = 32;
__WAVESMITH_DEVICE unsigned long long __ballot(int __holds) { return __builtin_amdgcn_ballot_w32(__holds); }
#else
static constexpr int warpSize = 64;
__WAVESMITH_DEVICE unsigned long long __ballot(int __holds) { return __builtin_amdgcn_ballot_w64(__holds); }
#endif

__WAVESMITH_DEVICE unsigned long long __ballot64(int __holds) { return __ballot(__holds); }
__WAVESMITH_DEVICE int __any(int __holds) { return __ballot(__holds) != 0; }
__WAVESMITH_DEVICE int __all(int __holds) { return __ballot(!__holds) == 0; }

__WAVESMITH_DEVICE unsigned __mbcnt_lo(unsigned __mask, unsigned __sum) {
  return __builtin_amdgcn_mbcnt_lo(__mask, __sum);
}
__WAVESMITH_DEVICE unsigned __mbcnt_hi(unsigned __mask, unsigned __sum) {
  return __builtin_amdgcn_mbcnt_hi(__mask, __sum);
}
__WAVESMITH_DEVICE unsigned __lane_id() { return __mbcnt_hi(~0u, __mbcnt_lo(~0u, 0)); }
__WAVESMITH_DEVICE unsigned long long __lanemask_eq() { return 1ull << __lane_id(); }
__WAVESMITH_DEVICE unsigned long long __lanemask_lt() { return (__lanemask_eq() - 1) & __ballot(1); }
__WAVESMITH_DEVICE unsigned long long __lanemask_gt() { return ~1ull << __lane_id() & __ballot(1); }

// The hardware's own exchanges. A lane's address is four times its number.
#define __WAVESMITH_PERMUTE(name)                                                                    \
  __WAVESMITH_DEVICE unsigned __hip_ds_##name(int __address, unsigned __value) {                     \
    return __builtin_amdgcn_ds_##name(__address, __value);                                           \
  }                                                                                                  \
  __WAVESMITH_DEVICE float __hip_ds_##name##f(int __address, float __value) {                        \
    return __builtin_bit_cast(float, __hip_ds_##name(__address, __builtin_bit_cast(unsigned, __value))); \
  }
__WAVESMITH_PERMUTE(permute)
__WAVESMITH_PERMUTE(bpermute)
#undef __WAVESMITH_PERMUTE
#define __hip_ds_swizzle(value, pattern) unsigned(__builtin_amdgcn_ds_swizzle(unsigned(value), pattern))
#define __hip_ds_swizzlef(value, pattern)                                                            \
  __builtin_bit_cast(float, __hip_ds_swizzle(__builtin_bit_cast(unsigned, float(value)), pattern))
#define __hip_move_dpp(value, control, rows, banks, zero_fill)                                       \
  __builtin_amdgcn_mov_dpp(int(value), control, rows, banks, zero_fill)

// Programs often shuffle a variable that only the source lane has set.
#define __WAVESMITH_LANE_VALUE __attribute__((maybe_undef)) _Tp __value

namespace __wavesmith {
template <class _Tp> __WAVESMITH_DEVICE _Tp __from_lane(__WAVESMITH_LANE_VALUE, unsigned __lane) {
  int __words[(sizeof(_Tp) + 3) / 4] = {};
  __builtin_memcpy(__words, &__value, sizeof(_Tp));
  for (int &__word : __words)
    __word = __builtin_amdgcn_ds_bpermute(__lane * 4, __word);
  __builtin_memcpy(&__value, __words, sizeof(_Tp));
  return __value;
}

template <class _Tp> __WAVESMITH_DEVICE bool __equals_first_lane(_Tp __value) {
  unsigned __first = __builtin_ctzll(__ballot(1));
  return __from_lane(__value, __first) == __value;
}
} // namespace __wavesmith

// `width` splits the wave into segments. A lane whose source lies past its segment keeps its value.
template <class _Tp> __WAVESMITH_DEVICE _Tp __shfl(__WAVESMITH_LANE_VALUE, int __source, int __width = warpSize) {
  return __wavesmith::__from_lane(__value, (__lane_id() & -__width) | (__source & (__width - 1)));
}
template <class _Tp>
__WAVESMITH_DEVICE _Tp __shfl_up(__WAVESMITH_LANE_VALUE, unsigned __distance, int __width = warpSize) {
  unsigned __lane = __lane_id(), __below = __lane & (__width - 1);
  return __wavesmith::__from_lane(__value, __distance <= __below ? __lane - __distance : __lane);
}
template <class _Tp>
__WAVESMITH_DEVICE _Tp __shfl_down(__WAVESMITH_LANE_VALUE, unsigned __distance, int __width = warpSize) {
  unsigned __lane = __lane_id(), __above = ~__lane & (__width - 1);
  return __wavesmith::__from_lane(__value, __distance <= __above ? __lane + __distance : __lane);
}
template <class _Tp> __WAVESMITH_DEVICE _Tp __shfl_xor(__WAVESMITH_LANE_VALUE, int __flip, int __width = warpSize) {
  int __lane = __lane_id(), __last = __lane | (__width - 1);
  return __wavesmith::__from_lane(__value, (__lane ^ __flip) <= __last ? __lane ^ __flip : __lane);
}

template <class _Tp> __WAVESMITH_DEVICE unsigned long long __match_any(_Tp __value) {
  // Each round serves the lanes that agree with the first one left. The loop itself is uniform.
  unsigned long long __mine = 0;
  for (unsigned long long __left = __ballot(1); __left != 0;) {
    bool __agrees = __wavesmith::__from_lane(__value, __builtin_ctzll(__left)) == __value;
    unsigned long long __round = __ballot(__agrees) | (__left & -__left);
    __mine = __round >> __lane_id() & 1 ? __round : __mine;
    __left &= ~__round;
  }
  return __mine;
}
template <class _Tp> __WAVESMITH_DEVICE unsigned long long __match_all(_Tp __value, int *__agree) {
  *__agree = __all(__wavesmith::__equals_first_lane(__value));
  unsigned long long __active = __ballot(1);
  return *__agree ? __active : 0;
}

// The lanes of a wave never part, so a mask only narrows a result. These are all templates so that
// a program's own stand-ins, written for HIP releases that lacked them, take precedence.
template <class = void> __WAVESMITH_DEVICE unsigned long long __activemask() { return __ballot(1); }
template <class _Mask = int> __WAVESMITH_DEVICE void __syncwarp(_Mask = {}) {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
  __builtin_amdgcn_wave_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}
template <class _Mask> __WAVESMITH_DEVICE unsigned long long __ballot_sync(_Mask __mask, int __holds) {
  static_assert(sizeof(_Mask) * 8 >= warpSize, "the mask needs a bit for each of the wave's 64 lanes");
  return __ballot(__holds) & __mask;
}
template <class _Mask> __WAVESMITH_DEVICE int __any_sync(_Mask __mask, int __holds) {
  return __ballot_sync(__mask, __holds) != 0;
}
template <class _Mask> __WAVESMITH_DEVICE int __all_sync(_Mask __mask, int __holds) {
  return __ballot_sync(__mask, !__holds) == 0;
}
template <class _Mask, class _Tp> __WAVESMITH_DEVICE unsigned long long __match_any_sync(_Mask __mask, _Tp __value) {
  return __match_any(__value) & __ballot_sync(__mask, 1);
}
template <class _Mask, class _Tp>
__WAVESMITH_DEVICE unsigned long long __match_all_sync(_Mask __mask, _Tp __value, int *__agree) {
  unsigned long long __lanes = __ballot_sync(__mask, 1);
  *__agree = __match_any_sync(__mask, __value) == __lanes;
  return *__agree ? __lanes : 0;
}

#define __WAVESMITH_MASKED(shuffle, Operand)                                                         \
  template <class _Mask, class _Tp>                                                                  \
  __WAVESMITH_DEVICE _Tp shuffle##_sync(_Mask, __WAVESMITH_LANE_VALUE, Operand __by, int __width = warpSize) { \
    return shuffle(__value, __by, __width);                                                          \
  }
__WAVESMITH_MASKED(__shfl, int)
__WAVESMITH_MASKED(__shfl_up, unsigned)
__WAVESMITH_MASKED(__shfl_down, unsigned)
__WAVESMITH_MASKED(__shfl_xor, int)

#undef __WAVESMITH_MASKED
#undef __WAVESMITH_LANE_VALUE

#endif
