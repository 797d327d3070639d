// Conversions and arithmetic with a stated rounding: to nearest (_rn), towards zero (_rz), up (_ru)
// and down (_rd). Clang's maths header has the arithmetic that rounds to nearest.
#ifndef __WAVESMITH_HIP_ROUNDING_H
#define __WAVESMITH_HIP_ROUNDING_H

#include "config.h"
#include "hip_maths.h"

#define __WAVESMITH_UNARY(To, name, From, ...)                                                       \
  __WAVESMITH_DEVICE To name(From __x) { return __VA_ARGS__; }

__WAVESMITH_UNARY(int, __float_as_int, float, __builtin_bit_cast(int, __x))
__WAVESMITH_UNARY(unsigned, __float_as_uint, float, __builtin_bit_cast(unsigned, __x))
__WAVESMITH_UNARY(float, __int_as_float, int, __builtin_bit_cast(float, __x))
__WAVESMITH_UNARY(float, __uint_as_float, unsigned, __builtin_bit_cast(float, __x))
__WAVESMITH_UNARY(long long, __double_as_longlong, double, __builtin_bit_cast(long long, __x))
__WAVESMITH_UNARY(double, __longlong_as_double, long long, __builtin_bit_cast(double, __x))
__WAVESMITH_UNARY(int, __double2hiint, double, __double_as_longlong(__x) >> 32)
__WAVESMITH_UNARY(int, __double2loint, double, __double_as_longlong(__x))
__WAVESMITH_DEVICE double __hiloint2double(int __high, int __low) {
  return __longlong_as_double((unsigned long long)__high << 32 | unsigned(__low));
}

#define __WAVESMITH_TO_INTEGER(To, stem, From)                                                       \
  __WAVESMITH_UNARY(To, stem##_rn, From, __builtin_elementwise_roundeven(__x))                       \
  __WAVESMITH_UNARY(To, stem##_rz, From, __x)                                                        \
  __WAVESMITH_UNARY(To, stem##_ru, From, __builtin_elementwise_ceil(__x))                            \
  __WAVESMITH_UNARY(To, stem##_rd, From, __builtin_elementwise_floor(__x))
#define __WAVESMITH_TO_INTEGERS(From)                                                                \
  __WAVESMITH_TO_INTEGER(int, __##From##2int, From)                                                  \
  __WAVESMITH_TO_INTEGER(unsigned, __##From##2uint, From)                                            \
  __WAVESMITH_TO_INTEGER(long long, __##From##2ll, From)                                             \
  __WAVESMITH_TO_INTEGER(unsigned long long, __##From##2ull, From)
__WAVESMITH_TO_INTEGERS(float)
__WAVESMITH_TO_INTEGERS(double)

// Calls `define(name, mode, ...)` for each directed rounding, with ocml's name for the mode.
#define __WAVESMITH_DIRECTED(define, stem, ...)                                                      \
  define(stem##_rz, rtz, __VA_ARGS__) define(stem##_ru, rtp, __VA_ARGS__) define(stem##_rd, rtn, __VA_ARGS__)

#define __WAVESMITH_CONVERT(name, mode, To, From, types)                                             \
  extern "C" __attribute__((device, const)) To __ocml_cvt##mode##_##types(From);                     \
  __WAVESMITH_UNARY(To, name, From, __ocml_cvt##mode##_##types(__x))
#define __WAVESMITH_TO_FLOAT(To, stem, From, types)                                                  \
  __WAVESMITH_UNARY(To, stem##_rn, From, __x)                                                        \
  __WAVESMITH_DIRECTED(__WAVESMITH_CONVERT, stem, To, From, types)
__WAVESMITH_TO_FLOAT(float, __double2float, double, f32_f64)
__WAVESMITH_TO_FLOAT(float, __int2float, int, f32_s32)
__WAVESMITH_TO_FLOAT(float, __uint2float, unsigned, f32_u32)
__WAVESMITH_TO_FLOAT(float, __ll2float, long long, f32_s64)
__WAVESMITH_TO_FLOAT(float, __ull2float, unsigned long long, f32_u64)
__WAVESMITH_TO_FLOAT(double, __ll2double, long long, f64_s64)
__WAVESMITH_TO_FLOAT(double, __ull2double, unsigned long long, f64_u64)
__WAVESMITH_UNARY(double, __int2double_rn, int, __x)
__WAVESMITH_UNARY(double, __uint2double_rn, unsigned, __x)

// With this macro Clang's header defines these itself, beside others that ocml no longer has.
#ifndef OCML_BASIC_ROUNDED_OPERATIONS
#define __WAVESMITH_BINARY(name, mode, Real, type, operation)                                        \
  __WAVESMITH_DEVICE Real name(Real __x, Real __y) { return __ocml_##operation##_##mode##_##type(__x, __y); }
#define __WAVESMITH_FUSED(name, mode, Real, type)                                                    \
  __WAVESMITH_DEVICE Real name(Real __x, Real __y, Real __z) { return __ocml_fma_##mode##_##type(__x, __y, __z); }
__WAVESMITH_DIRECTED(__WAVESMITH_BINARY, __fadd, float, f32, add)
__WAVESMITH_DIRECTED(__WAVESMITH_BINARY, __fsub, float, f32, sub)
__WAVESMITH_DIRECTED(__WAVESMITH_BINARY, __fmul, float, f32, mul)
__WAVESMITH_DIRECTED(__WAVESMITH_FUSED, __fmaf, float, f32)
__WAVESMITH_DIRECTED(__WAVESMITH_BINARY, __dadd, double, f64, add)
__WAVESMITH_DIRECTED(__WAVESMITH_BINARY, __dsub, double, f64, sub)
__WAVESMITH_DIRECTED(__WAVESMITH_BINARY, __dmul, double, f64, mul)
__WAVESMITH_DIRECTED(__WAVESMITH_FUSED, __fma, double, f64)
#undef __WAVESMITH_BINARY
#undef __WAVESMITH_FUSED
#endif

#undef __WAVESMITH_UNARY
#undef __WAVESMITH_TO_INTEGER
#undef __WAVESMITH_TO_INTEGERS
#undef __WAVESMITH_DIRECTED
#undef __WAVESMITH_CONVERT
#undef __WAVESMITH_TO_FLOAT

#endif
