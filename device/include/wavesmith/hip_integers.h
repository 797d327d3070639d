// Bit counting, bit fields and integer arithmetic intrinsics.
#ifndef __WAVESMITH_HIP_INTEGERS_H
#define __WAVESMITH_HIP_INTEGERS_H

#include "config.h"

#include <stdint.h>

__WAVESMITH_DEVICE unsigned __popc(unsigned __x) { return __builtin_popcountg(__x); }
__WAVESMITH_DEVICE unsigned __popcll(unsigned long long __x) { return __builtin_popcountg(__x); }
__WAVESMITH_DEVICE int __clz(int __x) { return __builtin_clzg(unsigned(__x), 32); }
__WAVESMITH_DEVICE int __clzll(long long __x) { return __builtin_clzg((unsigned long long)__x, 64); }
__WAVESMITH_DEVICE int __ffs(int __x) { return __builtin_ffs(__x); }
__WAVESMITH_DEVICE int __ffsll(long long __x) { return __builtin_ffsll(__x); }
__WAVESMITH_DEVICE unsigned __lastbit_u32_u64(unsigned long long __x) { return __builtin_ctzg(__x, -1); }
__WAVESMITH_DEVICE unsigned __brev(unsigned __x) { return __builtin_bitreverse32(__x); }
__WAVESMITH_DEVICE unsigned long long __brevll(unsigned long long __x) { return __builtin_bitreverse64(__x); }

// The position of the `count`th set bit from `start`, upwards or (when negative) downwards.
__WAVESMITH_DEVICE int __fns64(unsigned long long __bits, unsigned __start, int __count) {
  if (__count == 0)
    return __bits >> __start & 1 ? __start : -1;
  int __step = __count < 0 ? -1 : 1;
  for (unsigned __at = __start; __at < 64; __at += __step)
    if (__bits >> __at & 1 && (__count -= __step) == 0)
      return __at;
  return -1;
}
__WAVESMITH_DEVICE int __fns32(unsigned __bits, unsigned __start, int __count) {
  return __fns64(__bits, __start, __count);
}
__WAVESMITH_DEVICE int __fns(unsigned __bits, unsigned __start, int __count) {
  return __fns64(__bits, __start, __count);
}

#define __WAVESMITH_FIELDS(bits, Word)                                                               \
  __WAVESMITH_DEVICE Word __bitextract_u##bits(Word __x, unsigned __offset, unsigned __width) {      \
    return __x >> __offset % bits & ~(~Word(0) << __width % bits);                                   \
  }                                                                                                  \
  __WAVESMITH_DEVICE Word __bitinsert_u##bits(Word __x, Word __field, unsigned __offset, unsigned __width) { \
    Word __mask = ~(~Word(0) << __width % bits) << __offset % bits;                                  \
    return __x ^ ((__x ^ __field << __offset % bits) & __mask);                                      \
  }
__WAVESMITH_FIELDS(32, unsigned)
__WAVESMITH_FIELDS(64, uint64_t)
#undef __WAVESMITH_FIELDS

// The plain shifts wrap their distance at 32, and those that end in c clamp it.
__WAVESMITH_DEVICE unsigned __funnelshift_l(unsigned __low, unsigned __high, unsigned __by) {
  return __builtin_elementwise_fshl(__high, __low, __by);
}
__WAVESMITH_DEVICE unsigned __funnelshift_r(unsigned __low, unsigned __high, unsigned __by) {
  return __builtin_elementwise_fshr(__high, __low, __by);
}
__WAVESMITH_DEVICE unsigned __funnelshift_lc(unsigned __low, unsigned __high, unsigned __by) {
  return __by < 32 ? __funnelshift_l(__low, __high, __by) : __low;
}
__WAVESMITH_DEVICE unsigned __funnelshift_rc(unsigned __low, unsigned __high, unsigned __by) {
  return __by < 32 ? __funnelshift_r(__low, __high, __by) : __high;
}

__WAVESMITH_DEVICE unsigned __byte_perm(unsigned __low, unsigned __high, unsigned __nibbles) {
  // The instruction wants a selector in each byte.
  unsigned __pairs = (__nibbles & 0xff) | (__nibbles & 0xff00) << 8;
  return __builtin_amdgcn_perm(__high, __low, (__pairs | __pairs << 4) & 0x07070707);
}

__WAVESMITH_DEVICE int __mul24(int __x, int __y) { return unsigned(__x << 8 >> 8) * unsigned(__y << 8 >> 8); }
__WAVESMITH_DEVICE int __umul24(unsigned __x, unsigned __y) { return (__x & 0xffffff) * (__y & 0xffffff); }
__WAVESMITH_DEVICE int __mulhi(int __x, int __y) { return (long long)__x * __y >> 32; }
__WAVESMITH_DEVICE unsigned __umulhi(unsigned __x, unsigned __y) { return (unsigned long long)__x * __y >> 32; }
__WAVESMITH_DEVICE long long __mul64hi(long long __x, long long __y) { return (__int128)__x * __y >> 64; }
__WAVESMITH_DEVICE unsigned long long __umul64hi(unsigned long long __x, unsigned long long __y) {
  return (unsigned __int128)__x * __y >> 64;
}

// Averages, rounded down or (with r) up.
__WAVESMITH_DEVICE int __hadd(int __x, int __y) { return (__x & __y) + ((__x ^ __y) >> 1); }
__WAVESMITH_DEVICE int __rhadd(int __x, int __y) { return (__x | __y) - ((__x ^ __y) >> 1); }
__WAVESMITH_DEVICE unsigned __uhadd(unsigned __x, unsigned __y) { return (__x + __y) / 2; }
__WAVESMITH_DEVICE unsigned __urhadd(unsigned __x, unsigned __y) { return (__x + __y + 1) / 2; }

__WAVESMITH_DEVICE unsigned __usad(unsigned __x, unsigned __y, unsigned __sum) {
  return __builtin_elementwise_max(__x, __y) - __builtin_elementwise_min(__x, __y) + __sum;
}
__WAVESMITH_DEVICE unsigned __sad(int __x, int __y, unsigned __sum) {
  return __usad(__x ^ 0x80000000, __y ^ 0x80000000, __sum);
}

#endif
