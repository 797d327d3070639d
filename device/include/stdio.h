// Printing to the host's standard output and standard error.
#ifndef __WAVESMITH_STDIO_H
#define __WAVESMITH_STDIO_H

#include "wavesmith/config.h"
#include "wavesmith/hip_libc.h"

#include <stddef.h>

#define EOF (-1)

// A stream is its file descriptor, so that no variable has to exist on the device.
typedef struct __stream FILE;
#define stdout ((FILE *)1)
#define stderr ((FILE *)2)

#define __WAVESMITH_FORMAT(...) __attribute__((__format__(__printf__, __VA_ARGS__)))
__WAVESMITH_C __WAVESMITH_FORMAT(1, 2) int printf(const char *__restrict, ...);
__WAVESMITH_DECLARE(__WAVESMITH_FORMAT(2, 3) int fprintf(FILE *__restrict, const char *__restrict, ...));
__WAVESMITH_DECLARE(__WAVESMITH_FORMAT(1, 0) int vprintf(const char *__restrict, __builtin_va_list));
__WAVESMITH_DECLARE(__WAVESMITH_FORMAT(2, 0) int vfprintf(FILE *__restrict, const char *__restrict, __builtin_va_list));
__WAVESMITH_DECLARE(int puts(const char *));
__WAVESMITH_DECLARE(int putchar(int));
#undef __WAVESMITH_FORMAT

// Without a declaration, <cstdio> and the algorithm std::remove could not be included together.
__WAVESMITH_C int remove(const char *) __attribute__((__unavailable__("a GPU has no files")));

#endif
