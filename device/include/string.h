// C's memory and string functions.
#ifndef __WAVESMITH_STRING_H
#define __WAVESMITH_STRING_H

#include "wavesmith/config.h"
#include "wavesmith/hip_libc.h"

#include <stddef.h>

__WAVESMITH_C void *memcpy(void *__restrict, const void *__restrict, size_t);
__WAVESMITH_C void *memset(void *, int, size_t);
__WAVESMITH_DECLARE(void *memmove(void *, const void *, size_t));
__WAVESMITH_DECLARE(int memcmp(const void *, const void *, size_t));

__WAVESMITH_DECLARE(size_t strlen(const char *));
__WAVESMITH_DECLARE(size_t strnlen(const char *, size_t));
__WAVESMITH_DECLARE(char *strcpy(char *__restrict, const char *__restrict));
__WAVESMITH_DECLARE(char *strncpy(char *__restrict, const char *__restrict, size_t));
__WAVESMITH_DECLARE(char *strcat(char *__restrict, const char *__restrict));
__WAVESMITH_DECLARE(char *strncat(char *__restrict, const char *__restrict, size_t));
__WAVESMITH_DECLARE(char *strdup(const char *));
__WAVESMITH_DECLARE(int strcmp(const char *, const char *));
__WAVESMITH_DECLARE(int strncmp(const char *, const char *, size_t));
__WAVESMITH_DECLARE(int strcoll(const char *, const char *));
__WAVESMITH_DECLARE(size_t strxfrm(char *__restrict, const char *__restrict, size_t));
__WAVESMITH_DECLARE(size_t strspn(const char *, const char *));
__WAVESMITH_DECLARE(size_t strcspn(const char *, const char *));
__WAVESMITH_DECLARE(char *strtok_r(char *__restrict, const char *__restrict, char **__restrict));

// In C++ a search keeps the constness of its argument. The macro tells libc++ that this is done.
#ifdef __cplusplus
#define __CORRECT_ISO_CPP_STRING_H_PROTO
#ifdef __HIP__
#define __WAVESMITH_SEARCHER extern "C++" __attribute__((host, device))
#else
#define __WAVESMITH_SEARCHER extern "C++"
#endif
#define __WAVESMITH_SEARCH(Item, name, ...)                                                          \
  __WAVESMITH_SEARCHER Item *name(Item *, __VA_ARGS__) __asm__(#name);                               \
  __WAVESMITH_SEARCHER const Item *name(const Item *, __VA_ARGS__) __asm__(#name)
#else
#define __WAVESMITH_SEARCH(Item, name, ...) Item *name(const Item *, __VA_ARGS__)
#endif
__WAVESMITH_SEARCH(void, memchr, int, size_t);
__WAVESMITH_SEARCH(char, strchr, int);
__WAVESMITH_SEARCH(char, strrchr, int);
__WAVESMITH_SEARCH(char, strpbrk, const char *);
__WAVESMITH_SEARCH(char, strstr, const char *);
#undef __WAVESMITH_SEARCH
#undef __WAVESMITH_SEARCHER

#endif
