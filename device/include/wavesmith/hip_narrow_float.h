// What __half and __hip_bfloat16 have in common. It is included once for each, with these defined:
//   __WAVESMITH_ONE, __WAVESMITH_TWO   the scalar and the pair
//   __WAVESMITH_NATIVE                 the compiler's type for the scalar
//   __WAVESMITH_WORD, __WAVESMITH_WORDS  how the two appear in names, as in __float2half
//   __WAVESMITH_CONVERSIONS, __WAVESMITH_OPERATORS  0 to leave those out
//   __WAVESMITH_EVALUATE(name, x)      a maths function of the compiler's type
#include "hip_traits.h"

#define __WAVESMITH_PASTE(head, word, tail) head##word##tail
#define __WAVESMITH_NAME(head, word, tail) __WAVESMITH_PASTE(head, word, tail)
#define __WAVESMITH_RAW(Type) __WAVESMITH_NAME(, Type, _raw)
#define _One __WAVESMITH_ONE
#define _Two __WAVESMITH_TWO
#define _Native __WAVESMITH_NATIVE
#define _Lanes __WAVESMITH_NAME(, _Two, _lanes)

typedef _Native _Lanes __attribute__((ext_vector_type(2)));

struct __WAVESMITH_RAW(_One) {
  unsigned short x;
};
struct alignas(4) __WAVESMITH_RAW(_Two) {
  unsigned short x, y;
};

struct _One {
  _Native __value;

  _One() = default;
  __WAVESMITH_BOTH constexpr _One(__WAVESMITH_RAW(_One) __raw) : __value(__builtin_bit_cast(_Native, __raw)) {}
  __WAVESMITH_BOTH constexpr operator __WAVESMITH_RAW(_One)() const {
    return {__builtin_bit_cast(unsigned short, __value)};
  }
  template <class _Tp> static __WAVESMITH_BOTH constexpr _One __of(_Tp __number) {
    return __builtin_bit_cast(_One, _Native(__number));
  }

#if __WAVESMITH_CONVERSIONS
  template <class _Tp, __wavesmith::__when<__is_arithmetic(_Tp)> = 0>
  __WAVESMITH_BOTH constexpr _One(_Tp __number) : __value(_Native(__number)) {}
  template <class _Tp, __wavesmith::__when<__is_arithmetic(_Tp)> = 0> __WAVESMITH_BOTH constexpr operator _Tp() const {
    return _Tp(__value);
  }
#endif
};

struct alignas(4) _Two {
  _One x, y;

  _Two() = default;
  __WAVESMITH_BOTH constexpr _Two(_One __x, _One __y) : x(__x), y(__y) {}
  __WAVESMITH_BOTH constexpr _Two(__WAVESMITH_RAW(_Two) __raw) : _Two(__builtin_bit_cast(_Two, __raw)) {}
  __WAVESMITH_BOTH constexpr operator __WAVESMITH_RAW(_Two)() const {
    return __builtin_bit_cast(__WAVESMITH_RAW(_Two), *this);
  }

  // Arithmetic on the compiler's vector type becomes packed instructions.
  __WAVESMITH_BOTH _Lanes __lanes() const { return __builtin_bit_cast(_Lanes, *this); }
  static __WAVESMITH_BOTH _Two __of(_Lanes __both) { return __builtin_bit_cast(_Two, __both); }
};

// Packing and conversion.
__WAVESMITH_BOTH _Two __WAVESMITH_NAME(make_, __WAVESMITH_WORDS, )(_One __x, _One __y) { return {__x, __y}; }
__WAVESMITH_BOTH _Two __WAVESMITH_NAME(__halves2, __WAVESMITH_WORDS, )(_One __x, _One __y) { return {__x, __y}; }
__WAVESMITH_BOTH _Two __WAVESMITH_NAME(__WAVESMITH_NAME(__, __WAVESMITH_WORD, 2), __WAVESMITH_WORDS, )(_One __x) {
  return {__x, __x};
}
__WAVESMITH_BOTH _One __WAVESMITH_NAME(__low2, __WAVESMITH_WORD, )(_Two __p) { return __p.x; }
__WAVESMITH_BOTH _One __WAVESMITH_NAME(__high2, __WAVESMITH_WORD, )(_Two __p) { return __p.y; }
__WAVESMITH_BOTH _Two __WAVESMITH_NAME(__low2, __WAVESMITH_WORDS, )(_Two __p) { return {__p.x, __p.x}; }
__WAVESMITH_BOTH _Two __WAVESMITH_NAME(__high2, __WAVESMITH_WORDS, )(_Two __p) { return {__p.y, __p.y}; }
__WAVESMITH_BOTH _Two __WAVESMITH_NAME(__lows2, __WAVESMITH_WORDS, )(_Two __p, _Two __q) { return {__p.x, __q.x}; }
__WAVESMITH_BOTH _Two __WAVESMITH_NAME(__highs2, __WAVESMITH_WORDS, )(_Two __p, _Two __q) { return {__p.y, __q.y}; }
__WAVESMITH_BOTH _Two __lowhigh2highlow(_Two __p) { return {__p.y, __p.x}; }

__WAVESMITH_BOTH _One __WAVESMITH_NAME(__float2, __WAVESMITH_WORD, )(float __x) { return _One::__of(__x); }
__WAVESMITH_BOTH _One __WAVESMITH_NAME(__float2, __WAVESMITH_WORD, _rn)(float __x) { return _One::__of(__x); }
__WAVESMITH_BOTH _Two __WAVESMITH_NAME(__float2, __WAVESMITH_WORDS, _rn)(float __x) {
  return {_One::__of(__x), _One::__of(__x)};
}
__WAVESMITH_BOTH _Two __WAVESMITH_NAME(__floats2, __WAVESMITH_WORDS, _rn)(float __x, float __y) {
  return {_One::__of(__x), _One::__of(__y)};
}
__WAVESMITH_BOTH _Two __WAVESMITH_NAME(__float22, __WAVESMITH_WORDS, _rn)(float2 __p) {
  return {_One::__of(__p.x), _One::__of(__p.y)};
}
__WAVESMITH_BOTH float __WAVESMITH_NAME(__, __WAVESMITH_WORD, 2float)(_One __x) { return __x.__value; }
__WAVESMITH_BOTH float __low2float(_Two __p) { return __p.x.__value; }
__WAVESMITH_BOTH float __high2float(_Two __p) { return __p.y.__value; }
__WAVESMITH_DEVICE float2 __WAVESMITH_NAME(__, __WAVESMITH_WORDS, 2float2)(_Two __p) {
  return make_float2(__low2float(__p), __high2float(__p));
}

#define __WAVESMITH_BITS(name, Integer)                                                              \
  __WAVESMITH_BOTH Integer __WAVESMITH_NAME(__, __WAVESMITH_WORD, _as_##name)(_One __x) {            \
    return __builtin_bit_cast(Integer, __x);                                                         \
  }                                                                                                  \
  __WAVESMITH_BOTH _One __WAVESMITH_NAME(__##name##_as_, __WAVESMITH_WORD, )(Integer __x) {          \
    return __builtin_bit_cast(_One, __x);                                                            \
  }
__WAVESMITH_BITS(short, short)
__WAVESMITH_BITS(ushort, unsigned short)
#undef __WAVESMITH_BITS

// Comparisons. Those of pairs give 1 or 0 in each lane, or with "hb" whether both lanes hold.
// A final u makes a comparison with NaN true.
#define __WAVESMITH_COMPARISON(name, holds)                                                          \
  __WAVESMITH_BOTH bool __h##name(_One __x, _One __y) {                                              \
    _Native __a = __x.__value, __b = __y.__value;                                                    \
    return holds;                                                                                    \
  }                                                                                                  \
  __WAVESMITH_BOTH _Two __h##name##2(_Two __p, _Two __q) {                                           \
    return {_One::__of(__h##name(__p.x, __q.x)), _One::__of(__h##name(__p.y, __q.y))};               \
  }
#define __WAVESMITH_COMPARISONS(name, holds)                                                         \
  __WAVESMITH_COMPARISON(name, holds)                                                                \
  __WAVESMITH_COMPARISON(name##u, holds || __builtin_isunordered(__a, __b))                          \
  __WAVESMITH_BOTH bool __hb##name##2(_Two __p, _Two __q) { return __h##name(__p.x, __q.x) && __h##name(__p.y, __q.y); }
__WAVESMITH_COMPARISONS(eq, __a == __b)
__WAVESMITH_COMPARISONS(ne, __a != __b)
__WAVESMITH_COMPARISONS(lt, __a < __b)
__WAVESMITH_COMPARISONS(le, __a <= __b)
__WAVESMITH_COMPARISONS(gt, __a > __b)
__WAVESMITH_COMPARISONS(ge, __a >= __b)
#undef __WAVESMITH_COMPARISON
#undef __WAVESMITH_COMPARISONS

__WAVESMITH_BOTH bool __hisnan(_One __x) { return __builtin_isnan(__x.__value); }
__WAVESMITH_BOTH bool __hisinf(_One __x) { return __builtin_isinf(__x.__value); }

// Arithmetic. The forms that end in _sat clamp to the range from 0 to 1.
namespace __wavesmith {
__WAVESMITH_BOTH _One __saturated(_One __x) {
  return __x.__value < 0 ? _One::__of(0) : __x.__value > 1 ? _One::__of(1) : __x;
}
__WAVESMITH_BOTH _Two __saturated(_Two __p) { return {__saturated(__p.x), __saturated(__p.y)}; }
} // namespace __wavesmith

#define __WAVESMITH_ARITHMETIC(one, two, sign)                                                       \
  __WAVESMITH_BOTH _One one(_One __x, _One __y) { return _One::__of(__x.__value sign __y.__value); } \
  __WAVESMITH_BOTH _Two two(_Two __p, _Two __q) { return _Two::__of(__p.__lanes() sign __q.__lanes()); }
#define __WAVESMITH_SATURATING(one, sign)                                                            \
  __WAVESMITH_ARITHMETIC(one, one##2, sign)                                                          \
  __WAVESMITH_BOTH _One one##_sat(_One __x, _One __y) { return __wavesmith::__saturated(one(__x, __y)); } \
  __WAVESMITH_BOTH _Two one##2_sat(_Two __p, _Two __q) { return __wavesmith::__saturated(one##2(__p, __q)); }
__WAVESMITH_SATURATING(__hadd, +)
__WAVESMITH_SATURATING(__hsub, -)
__WAVESMITH_SATURATING(__hmul, *)
__WAVESMITH_ARITHMETIC(__hdiv, __h2div, /)
#undef __WAVESMITH_ARITHMETIC
#undef __WAVESMITH_SATURATING

__WAVESMITH_BOTH _One __hfma(_One __x, _One __y, _One __z) {
  return _One::__of(__builtin_elementwise_fma(__x.__value, __y.__value, __z.__value));
}
__WAVESMITH_BOTH _Two __hfma2(_Two __p, _Two __q, _Two __r) {
  return _Two::__of(__builtin_elementwise_fma(__p.__lanes(), __q.__lanes(), __r.__lanes()));
}
__WAVESMITH_BOTH _One __hfma_sat(_One __x, _One __y, _One __z) { return __wavesmith::__saturated(__hfma(__x, __y, __z)); }
__WAVESMITH_BOTH _Two __hfma2_sat(_Two __p, _Two __q, _Two __r) {
  return __wavesmith::__saturated(__hfma2(__p, __q, __r));
}

__WAVESMITH_BOTH _One __hneg(_One __x) { return _One::__of(-__x.__value); }
__WAVESMITH_BOTH _Two __hneg2(_Two __p) { return _Two::__of(-__p.__lanes()); }
__WAVESMITH_BOTH _One __habs(_One __x) { return _One::__of(__builtin_elementwise_abs(__x.__value)); }
__WAVESMITH_BOTH _Two __habs2(_Two __p) { return _Two::__of(__builtin_elementwise_abs(__p.__lanes())); }

#define __WAVESMITH_EXTREME(name)                                                                    \
  __WAVESMITH_BOTH _One __h##name(_One __x, _One __y) {                                              \
    return _One::__of(__builtin_elementwise_##name##num(__x.__value, __y.__value));                  \
  }                                                                                                  \
  __WAVESMITH_BOTH _One __h##name##_nan(_One __x, _One __y) {                                        \
    return __hisnan(__x) ? __x : __hisnan(__y) ? __y : __h##name(__x, __y);                          \
  }                                                                                                  \
  __WAVESMITH_BOTH _Two __h##name##2(_Two __p, _Two __q) { return {__h##name(__p.x, __q.x), __h##name(__p.y, __q.y)}; }
__WAVESMITH_EXTREME(min)
__WAVESMITH_EXTREME(max)
#undef __WAVESMITH_EXTREME

// Maths.
#define __WAVESMITH_FUNCTION(name, ...)                                                              \
  __WAVESMITH_DEVICE _One h##name(_One __x) { return _One::__of(__VA_ARGS__); }                      \
  __WAVESMITH_DEVICE _Two h2##name(_Two __p) { return {h##name(__p.x), h##name(__p.y)}; }
#define __WAVESMITH_LIBRARY_FUNCTION(name) __WAVESMITH_FUNCTION(name, __WAVESMITH_EVALUATE(name, __x.__value))
__WAVESMITH_FUNCTION(rcp, _Native(1) / __x.__value)
__WAVESMITH_LIBRARY_FUNCTION(ceil)
__WAVESMITH_LIBRARY_FUNCTION(cos)
__WAVESMITH_LIBRARY_FUNCTION(exp)
__WAVESMITH_LIBRARY_FUNCTION(exp10)
__WAVESMITH_LIBRARY_FUNCTION(exp2)
__WAVESMITH_LIBRARY_FUNCTION(floor)
__WAVESMITH_LIBRARY_FUNCTION(log)
__WAVESMITH_LIBRARY_FUNCTION(log10)
__WAVESMITH_LIBRARY_FUNCTION(log2)
__WAVESMITH_LIBRARY_FUNCTION(rint)
__WAVESMITH_LIBRARY_FUNCTION(rsqrt)
__WAVESMITH_LIBRARY_FUNCTION(sin)
__WAVESMITH_LIBRARY_FUNCTION(sqrt)
__WAVESMITH_LIBRARY_FUNCTION(trunc)
#undef __WAVESMITH_FUNCTION
#undef __WAVESMITH_LIBRARY_FUNCTION

// Atomics. There is no atomicAdd, as in HIP, and many programs define their own.
__WAVESMITH_DEVICE _Two unsafeAtomicAdd(_Two *__address, _Two __p) {
  unsigned *__word = reinterpret_cast<unsigned *>(__address);
  for (unsigned __old = __hip_atomic_load(__word, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);;) {
    unsigned __sum = __builtin_bit_cast(unsigned, __hadd2(__builtin_bit_cast(_Two, __old), __p));
    if (__hip_atomic_compare_exchange_weak(__word, &__old, __sum, __ATOMIC_RELAXED, __ATOMIC_RELAXED,
                                           __HIP_MEMORY_SCOPE_AGENT))
      return __builtin_bit_cast(_Two, __old);
  }
}

#if __WAVESMITH_OPERATORS
#define __WAVESMITH_OPERATOR(Type, sign, function)                                                   \
  __WAVESMITH_BOTH Type operator sign(Type __x, Type __y) { return function(__x, __y); }             \
  __WAVESMITH_BOTH Type &operator sign##=(Type &__x, Type __y) { return __x = function(__x, __y); }
#define __WAVESMITH_STEP(Type, twice, sign, ...)                                                     \
  __WAVESMITH_BOTH Type &operator twice(Type &__x) { return __x sign __VA_ARGS__; }                  \
  __WAVESMITH_BOTH Type operator twice(Type &__x, int) {                                             \
    Type __before = __x;                                                                             \
    twice __x;                                                                                       \
    return __before;                                                                                 \
  }
#define __WAVESMITH_ALL_OPERATORS(Type, pair, all, divide, ...)                                      \
  __WAVESMITH_OPERATOR(Type, +, __hadd##pair)                                                        \
  __WAVESMITH_OPERATOR(Type, -, __hsub##pair)                                                        \
  __WAVESMITH_OPERATOR(Type, *, __hmul##pair)                                                        \
  __WAVESMITH_OPERATOR(Type, /, divide)                                                              \
  __WAVESMITH_STEP(Type, ++, +=, __VA_ARGS__)                                                        \
  __WAVESMITH_STEP(Type, --, -=, __VA_ARGS__)                                                        \
  __WAVESMITH_BOTH Type operator+(Type __x) { return __x; }                                          \
  __WAVESMITH_BOTH Type operator-(Type __x) { return __hneg##pair(__x); }                            \
  __WAVESMITH_BOTH bool operator==(Type __x, Type __y) { return all##eq##pair(__x, __y); }           \
  __WAVESMITH_BOTH bool operator!=(Type __x, Type __y) { return !all##eq##pair(__x, __y); }          \
  __WAVESMITH_BOTH bool operator<(Type __x, Type __y) { return all##lt##pair(__x, __y); }            \
  __WAVESMITH_BOTH bool operator>(Type __x, Type __y) { return all##gt##pair(__x, __y); }
__WAVESMITH_ALL_OPERATORS(_One, , __h, __hdiv, _One::__of(1))
__WAVESMITH_ALL_OPERATORS(_Two, 2, __hb, __h2div, _Two::__of(1))
#undef __WAVESMITH_OPERATOR
#undef __WAVESMITH_STEP
#undef __WAVESMITH_ALL_OPERATORS
#endif

#undef __WAVESMITH_PASTE
#undef __WAVESMITH_NAME
#undef __WAVESMITH_RAW
#undef __WAVESMITH_ONE
#undef __WAVESMITH_TWO
#undef __WAVESMITH_NATIVE
#undef __WAVESMITH_WORD
#undef __WAVESMITH_WORDS
#undef __WAVESMITH_CONVERSIONS
#undef __WAVESMITH_OPERATORS
#undef __WAVESMITH_EVALUATE
#undef _One
#undef _Two
#undef _Native
#undef _Lanes
