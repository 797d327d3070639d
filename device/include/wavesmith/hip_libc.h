// The C functions that a HIP kernel has without including anything.
#ifndef __WAVESMITH_HIP_LIBC_H
#define __WAVESMITH_HIP_LIBC_H

#include "config.h"

#if defined(__HIP__) && !defined(__WAVESMITH_HIPRTC)
extern "C" {
__attribute__((device)) int printf(const char *, ...);
__attribute__((device)) void *malloc(__SIZE_TYPE__);
__attribute__((device)) void free(void *);

// AMD's headers define these in their own way.
#ifndef __WAVESMITH_AMD_HEADERS
__attribute__((device)) void *memcpy(void *, const void *, __SIZE_TYPE__);
__attribute__((device)) void *memset(void *, int, __SIZE_TYPE__);
__attribute__((device, noreturn)) void abort(void);
__attribute__((device, noreturn)) void __assert_fail(const char *, const char *, unsigned, const char *);
#endif
}
#endif

#endif
