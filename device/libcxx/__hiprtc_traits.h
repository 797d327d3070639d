// hiprtc's header defines a few names of namespace std, and a second definition would make each
// use ambiguous. So hiprtc's stay, completed here to the standard's meaning, and libc++ uses them.
#ifndef __WAVESMITH_HIPRTC_TRAITS_H
#define __WAVESMITH_HIPRTC_TRAITS_H

#define _LIBCPP___TYPE_TRAITS_INTEGRAL_CONSTANT_H

namespace std {
template <bool _Value> using _BoolConstant = integral_constant<bool, _Value>;

#define __WAVESMITH_IGNORE_QUALIFIERS(trait)                                                         \
  template <class _Tp> struct trait<const _Tp> : trait<_Tp> {};                                      \
  template <class _Tp> struct trait<volatile _Tp> : trait<_Tp> {};                                   \
  template <class _Tp> struct trait<const volatile _Tp> : trait<_Tp> {};
__WAVESMITH_IGNORE_QUALIFIERS(is_integral)
__WAVESMITH_IGNORE_QUALIFIERS(is_floating_point)
__WAVESMITH_IGNORE_QUALIFIERS(is_arithmetic)
#undef __WAVESMITH_IGNORE_QUALIFIERS

#define __WAVESMITH_INTEGRAL(Type)                                                                   \
  template <> struct is_integral<Type> : true_type {};                                               \
  template <> struct is_arithmetic<Type> : true_type {};
#ifdef __cpp_char8_t
__WAVESMITH_INTEGRAL(char8_t)
#endif
__WAVESMITH_INTEGRAL(char16_t)
__WAVESMITH_INTEGRAL(char32_t)
__WAVESMITH_INTEGRAL(__int128_t)
__WAVESMITH_INTEGRAL(__uint128_t)
#undef __WAVESMITH_INTEGRAL

template <> struct is_arithmetic<long double> : true_type {};
} // namespace std

// libc++'s own definitions go under other names, since their files hold more that is needed.
#define enable_if __unused_enable_if
#define is_arithmetic __unused_is_arithmetic
#define is_convertible __unused_is_convertible
#define is_floating_point __unused_is_floating_point
#define is_integral __unused_is_integral
#define is_same __unused_is_same
#define is_scalar __unused_is_scalar
#define is_signed __unused_is_signed
#include <__type_traits/enable_if.h>
#include <__type_traits/is_arithmetic.h>
#include <__type_traits/is_convertible.h>
#include <__type_traits/is_floating_point.h>
#include <__type_traits/is_integral.h>
#include <__type_traits/is_same.h>
#include <__type_traits/is_scalar.h>
#include <__type_traits/is_signed.h>
#undef enable_if
#undef is_arithmetic
#undef is_convertible
#undef is_floating_point
#undef is_integral
#undef is_same
#undef is_scalar
#undef is_signed

// hiprtc declares these and never defines them, so from here on the names mean libc++'s.
#define char_traits __libcpp_char_traits
#define basic_istream __libcpp_basic_istream
#define basic_ostream __libcpp_basic_ostream
#define istream __libcpp_istream
#define ostream __libcpp_ostream

#endif
