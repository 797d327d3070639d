// std::sort takes the path that it has for constant expressions, a heap sort. The usual one is
// recursive, so a kernel's stack could not be sized, and for numbers it lives in libc++.so.
#ifndef __WAVESMITH_SORT_H
#define __WAVESMITH_SORT_H

#include <__algorithm/partial_sort.h>
#include <__type_traits/is_constant_evaluated.h>

#define __libcpp_is_constant_evaluated() true
#include_next <__algorithm/sort.h>
#undef __libcpp_is_constant_evaluated

#endif
