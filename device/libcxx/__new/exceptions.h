// Allocators report failure through these, so HIP's device needs them too. The device library has them.
#ifndef __WAVESMITH_NEW_EXCEPTIONS_H
#define __WAVESMITH_NEW_EXCEPTIONS_H

#include_next <__new/exceptions.h>

#ifdef __HIP__
namespace std {
__attribute__((device, noreturn)) void __throw_bad_alloc();
__attribute__((device, noreturn)) void __throw_bad_array_new_length();
__attribute__((device, noreturn)) void terminate() noexcept;
} // namespace std
#endif

#endif
