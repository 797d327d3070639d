// Every function of the layer has two names: C's, and the one that SYCL's wrappers call.
#pragma once

#include <stddef.h>
#include <stdint.h>

// EXPORT(int, abs, (int x), (x)) { body } defines __devicelib_abs, and abs as a call to it.
#define EXPORT(Result, name, parameters, arguments) EXPORT_EXPANDED(Result, name, parameters, arguments)
#define EXPORT_EXPANDED(Result, name, parameters, arguments)                                         \
  Result __devicelib_##name parameters;                                                              \
  Result name parameters { return __devicelib_##name arguments; }                                    \
  Result __devicelib_##name parameters

#define JOIN(head, tail) JOIN_EXPANDED(head, tail)
#define JOIN_EXPANDED(head, tail) head##tail
