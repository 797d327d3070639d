// As C requires, this header may be included again after NDEBUG has changed.
#include "wavesmith/config.h"
#include "wavesmith/hip_libc.h"

__WAVESMITH_C __attribute__((__noreturn__)) void __assert_fail(const char *, const char *, unsigned, const char *);

#undef assert
#ifdef NDEBUG
#define assert(...) ((void)0)
#else
#define assert(...) ((__VA_ARGS__) ? (void)0 : __assert_fail(#__VA_ARGS__, __FILE__, __LINE__, __PRETTY_FUNCTION__))
#endif

#if !defined(__cplusplus) && __STDC_VERSION__ >= 201112L && __STDC_VERSION__ < 202311L
#define static_assert _Static_assert
#endif
