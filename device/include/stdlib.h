// The part of C's general utilities that means something on a GPU.
#ifndef __WAVESMITH_STDLIB_H
#define __WAVESMITH_STDLIB_H

#include "wavesmith/config.h"
#include "wavesmith/hip_libc.h"
#include "wavesmith/hip_maths.h"

#include <stddef.h>

#define EXIT_SUCCESS 0
#define EXIT_FAILURE 1
#define RAND_MAX 0x7fffffff

// Programs for AMD's headers get this from a host's <stdlib.h>.
#ifdef __WAVESMITH_AMD_HEADERS
typedef long clock_t;
#endif

typedef struct {
  int quot, rem;
} div_t;
typedef struct {
  long quot, rem;
} ldiv_t;
typedef struct {
  long long quot, rem;
} lldiv_t;

__WAVESMITH_C __attribute__((__noreturn__)) void abort(void);
__WAVESMITH_C void *malloc(size_t);
__WAVESMITH_C void free(void *);
__WAVESMITH_DECLARE(void *calloc(size_t, size_t));

__WAVESMITH_C int abs(int);
__WAVESMITH_C long labs(long);
__WAVESMITH_C long long llabs(long long);
__WAVESMITH_DECLARE(div_t div(int, int));
__WAVESMITH_DECLARE(ldiv_t ldiv(long, long));
__WAVESMITH_DECLARE(lldiv_t lldiv(long long, long long));

// libc++ adds these overloads for the host alone.
#ifdef __HIP__
extern "C++" {
__WAVESMITH_DEVICE ldiv_t div(long __x, long __y) { return ldiv(__x, __y); }
__WAVESMITH_DEVICE lldiv_t div(long long __x, long long __y) { return lldiv(__x, __y); }
}
#endif

__WAVESMITH_DECLARE(int rand(void));
__WAVESMITH_DECLARE(void srand(unsigned));

#endif
