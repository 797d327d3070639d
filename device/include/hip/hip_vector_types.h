// int2, float4 and their kin, with HIP's layout, mangled names and lane-wise operators.
#ifndef __WAVESMITH_HIP_VECTOR_TYPES_H
#define __WAVESMITH_HIP_VECTOR_TYPES_H

#include "../wavesmith/config.h"

#ifndef __WAVESMITH_HIPRTC
#include "../wavesmith/hip_traits.h"

namespace __wavesmith {
template <class _Tp, unsigned _Count> struct __lanes;
template <class _Tp> struct __lanes<_Tp, 1> {
  _Tp x;
  template <class _Vector> static __WAVESMITH_BOTH constexpr __lanes __cast(const _Vector &__v) {
    return {_Tp(__v.x)};
  }
};
template <class _Tp> struct alignas(2 * sizeof(_Tp)) __lanes<_Tp, 2> {
  _Tp x, y;
  template <class _Vector> static __WAVESMITH_BOTH constexpr __lanes __cast(const _Vector &__v) {
    return {_Tp(__v.x), _Tp(__v.y)};
  }
};
template <class _Tp> struct __lanes<_Tp, 3> {
  _Tp x, y, z;
  template <class _Vector> static __WAVESMITH_BOTH constexpr __lanes __cast(const _Vector &__v) {
    return {_Tp(__v.x), _Tp(__v.y), _Tp(__v.z)};
  }
};
template <class _Tp> struct alignas(4 * sizeof(_Tp)) __lanes<_Tp, 4> {
  _Tp x, y, z, w;
  template <class _Vector> static __WAVESMITH_BOTH constexpr __lanes __cast(const _Vector &__v) {
    return {_Tp(__v.x), _Tp(__v.y), _Tp(__v.z), _Tp(__v.w)};
  }
};
} // namespace __wavesmith

template <class _Tp, unsigned _Count> struct HIP_vector_type : __wavesmith::__lanes<_Tp, _Count> {
  using value_type = _Tp;
  using __base = __wavesmith::__lanes<_Tp, _Count>;
  using __native = _Tp __attribute__((ext_vector_type(_Count)));

  HIP_vector_type() = default;

  template <class... _Values, __wavesmith::__when<(_Count > 1 && sizeof...(_Values) == _Count)> = 0>
  __WAVESMITH_BOTH constexpr HIP_vector_type(_Values... __values) : __base{static_cast<_Tp>(__values)...} {}

  // One value fills every lane.
  template <class _Value, __wavesmith::__when<__is_convertible(_Value, _Tp)> = 0>
  __WAVESMITH_BOTH explicit constexpr HIP_vector_type(_Value __value)
      : __base(__base::__cast(__wavesmith::__lanes<_Value, 4>{__value, __value, __value, __value})) {}

  template <class _Other>
  __WAVESMITH_BOTH explicit constexpr HIP_vector_type(const HIP_vector_type<_Other, _Count> &__other)
      : __base(__base::__cast(__other)) {}

  __WAVESMITH_BOTH _Tp &operator[](unsigned __lane) { return reinterpret_cast<_Tp *>(this)[__lane]; }
  __WAVESMITH_BOTH const _Tp &operator[](unsigned __lane) const {
    return reinterpret_cast<const _Tp *>(this)[__lane];
  }

  __WAVESMITH_BOTH __native __to_native() const {
    __native __lanes = {};
    __builtin_memcpy(&__lanes, this, sizeof *this);
    return __lanes;
  }
  static __WAVESMITH_BOTH HIP_vector_type __from_native(__native __lanes) {
    HIP_vector_type __vector;
    __builtin_memcpy(&__vector, &__lanes, sizeof __vector);
    return __vector;
  }
};

// The operators are free templates, so that those of a program ported from CUDA take precedence.
#define __WAVESMITH_VECTOR HIP_vector_type<_Tp, _Count>
#define __WAVESMITH_FOR_VECTORS template <class _Tp, unsigned _Count> __WAVESMITH_BOTH
#define __WAVESMITH_WITH(condition)                                                                  \
  template <class _Tp, unsigned _Count, class _Up, __wavesmith::__when<condition> = 0> __WAVESMITH_BOTH
#define __WAVESMITH_WITH_ANY __WAVESMITH_WITH(__is_constructible(__WAVESMITH_VECTOR, _Up))
#define __WAVESMITH_WITH_SCALAR __WAVESMITH_WITH(__is_convertible(_Up, _Tp))

#define __WAVESMITH_OPERATOR(sign)                                                                   \
  __WAVESMITH_WITH_ANY __WAVESMITH_VECTOR operator sign(const __WAVESMITH_VECTOR &__x, _Up __y) {    \
    return __x.__from_native(__x.__to_native() sign __WAVESMITH_VECTOR(__y).__to_native());          \
  }                                                                                                  \
  __WAVESMITH_WITH_SCALAR __WAVESMITH_VECTOR operator sign(_Up __x, const __WAVESMITH_VECTOR &__y) { \
    return __WAVESMITH_VECTOR(__x) sign __y;                                                         \
  }                                                                                                  \
  __WAVESMITH_WITH_ANY __WAVESMITH_VECTOR &operator sign##=(__WAVESMITH_VECTOR &__x, _Up __y) {      \
    return __x = __x sign __y;                                                                       \
  }
__WAVESMITH_OPERATOR(+)
__WAVESMITH_OPERATOR(-)
__WAVESMITH_OPERATOR(*)
__WAVESMITH_OPERATOR(/)
__WAVESMITH_OPERATOR(%)
__WAVESMITH_OPERATOR(&)
__WAVESMITH_OPERATOR(|)
__WAVESMITH_OPERATOR(^)
__WAVESMITH_OPERATOR(<<)
__WAVESMITH_OPERATOR(>>)

__WAVESMITH_FOR_VECTORS __WAVESMITH_VECTOR operator-(const __WAVESMITH_VECTOR &__x) {
  return __x.__from_native(-__x.__to_native());
}
__WAVESMITH_FOR_VECTORS __WAVESMITH_VECTOR operator~(const __WAVESMITH_VECTOR &__x) {
  return __x.__from_native(~__x.__to_native());
}

#define __WAVESMITH_STEP(twice, sign)                                                                \
  __WAVESMITH_FOR_VECTORS __WAVESMITH_VECTOR &operator twice(__WAVESMITH_VECTOR &__x) { return __x sign 1; } \
  __WAVESMITH_FOR_VECTORS __WAVESMITH_VECTOR operator twice(__WAVESMITH_VECTOR &__x, int) {          \
    __WAVESMITH_VECTOR __before = __x;                                                               \
    twice __x;                                                                                       \
    return __before;                                                                                 \
  }
__WAVESMITH_STEP(++, +=)
__WAVESMITH_STEP(--, -=)

__WAVESMITH_WITH_ANY bool operator==(const __WAVESMITH_VECTOR &__x, _Up __y) {
  return __builtin_reduce_and(__x.__to_native() == __WAVESMITH_VECTOR(__y).__to_native());
}
__WAVESMITH_WITH_SCALAR bool operator==(_Up __x, const __WAVESMITH_VECTOR &__y) { return operator==(__y, __x); }
__WAVESMITH_WITH_ANY bool operator!=(const __WAVESMITH_VECTOR &__x, _Up __y) { return !operator==(__x, __y); }
__WAVESMITH_WITH_SCALAR bool operator!=(_Up __x, const __WAVESMITH_VECTOR &__y) { return !operator==(__y, __x); }

// The makers are templates so that a type is instantiated only when a program uses it.
#define __WAVESMITH_TYPE(name, Lane, count, parameters, ...)                                         \
  using name##count = HIP_vector_type<Lane, count>;                                                  \
  template <class _Vector = name##count> __WAVESMITH_BOTH constexpr _Vector make_##name##count parameters { \
    return _Vector(__VA_ARGS__);                                                                     \
  }
#define __WAVESMITH_TYPES(name, Lane)                                                                \
  __WAVESMITH_TYPE(name, Lane, 1, (Lane __x), __x)                                                   \
  __WAVESMITH_TYPE(name, Lane, 2, (Lane __x, Lane __y), __x, __y)                                    \
  __WAVESMITH_TYPE(name, Lane, 3, (Lane __x, Lane __y, Lane __z), __x, __y, __z)                     \
  __WAVESMITH_TYPE(name, Lane, 4, (Lane __x, Lane __y, Lane __z, Lane __w), __x, __y, __z, __w)
__WAVESMITH_TYPES(char, char)
__WAVESMITH_TYPES(uchar, unsigned char)
__WAVESMITH_TYPES(short, short)
__WAVESMITH_TYPES(ushort, unsigned short)
__WAVESMITH_TYPES(int, int)
__WAVESMITH_TYPES(uint, unsigned)
__WAVESMITH_TYPES(long, long)
__WAVESMITH_TYPES(ulong, unsigned long)
__WAVESMITH_TYPES(longlong, long long)
__WAVESMITH_TYPES(ulonglong, unsigned long long)
__WAVESMITH_TYPES(float, float)
__WAVESMITH_TYPES(double, double)

#undef __WAVESMITH_VECTOR
#undef __WAVESMITH_FOR_VECTORS
#undef __WAVESMITH_WITH
#undef __WAVESMITH_WITH_ANY
#undef __WAVESMITH_WITH_SCALAR
#undef __WAVESMITH_OPERATOR
#undef __WAVESMITH_STEP
#undef __WAVESMITH_TYPE
#undef __WAVESMITH_TYPES
#endif

#endif
