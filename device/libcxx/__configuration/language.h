// HIP leaves exceptions and RTTI on for its host side, but a GPU has neither.
#ifndef __WAVESMITH_LANGUAGE_H
#define __WAVESMITH_LANGUAGE_H

#include_next <__configuration/language.h>

#undef _LIBCPP_HAS_EXCEPTIONS
#define _LIBCPP_HAS_EXCEPTIONS 0
#undef _LIBCPP_HAS_RTTI
#define _LIBCPP_HAS_RTTI 0

#endif
