// The two template helpers that the HIP headers need, so that they can do without <type_traits>.
#ifndef __WAVESMITH_HIP_TRAITS_H
#define __WAVESMITH_HIP_TRAITS_H

namespace __wavesmith {
template <bool, class _Tp> struct __condition {};
template <class _Tp> struct __condition<true, _Tp> {
  using __type = _Tp;
};
template <bool _Holds, class _Tp = int> using __when = typename __condition<_Holds, _Tp>::__type;

// A parameter of this type takes no part in deduction, so its argument is converted.
template <class _Tp> using __converted = __when<true, _Tp>;
} // namespace __wavesmith

#endif
