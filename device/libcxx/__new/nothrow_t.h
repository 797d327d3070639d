// HIP's device code cannot refer to a variable of the host, which libc++'s std::nothrow would be.
#ifndef __WAVESMITH_NOTHROW_T_H
#define __WAVESMITH_NOTHROW_T_H

#include <__config>

#define nothrow __unused_nothrow
#include_next <__new/nothrow_t.h>
#undef nothrow

namespace std {
inline constexpr nothrow_t nothrow{};
}

#endif
