// In HIP the device has allocation functions of its own, which the device library defines.
#ifndef __WAVESMITH_GLOBAL_NEW_DELETE_H
#define __WAVESMITH_GLOBAL_NEW_DELETE_H

#include_next <__new/global_new_delete.h>

#ifdef __HIP__
#define __WAVESMITH_ALLOCATION(create, destroy, ...)                                                 \
  __attribute__((device)) void *operator create(std::size_t __VA_ARGS__);                            \
  __attribute__((device)) void *operator create(std::size_t __VA_ARGS__, const std::nothrow_t &) noexcept; \
  __attribute__((device)) void operator destroy(void *__VA_ARGS__) noexcept;                         \
  __attribute__((device)) void operator destroy(void *__VA_ARGS__, const std::nothrow_t &) noexcept; \
  __attribute__((device)) void operator destroy(void *, std::size_t __VA_ARGS__) noexcept;
__WAVESMITH_ALLOCATION(new, delete, )
__WAVESMITH_ALLOCATION(new[], delete[], )
#if _LIBCPP_HAS_LIBRARY_ALIGNED_ALLOCATION
__WAVESMITH_ALLOCATION(new, delete, , std::align_val_t)
__WAVESMITH_ALLOCATION(new[], delete[], , std::align_val_t)
#endif
#undef __WAVESMITH_ALLOCATION
#endif

#endif
