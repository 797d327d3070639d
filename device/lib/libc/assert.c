// Ways in which a kernel gives up. Each says why before it traps.
#include "../export.h"
#include "message.h"

_Noreturn void __devicelib_abort(void) { __builtin_trap(); }
_Noreturn void abort(void) { __builtin_trap(); }

// Kept out of line, and to one loop, because it is large and every assert calls it.
__attribute__((noinline, cold)) _Noreturn void __assert_fail(const char *expression, const char *file,
                                                             unsigned line, const char *function) {
  // Kokkos aborts with a message in place of the expression, and no place.
  const char *format = file && *file ? "%s:%u: %s: Device-side assertion `%s' failed.\n" : "%.0s%.0u%.0s%s\n";
  Message message = __ockl_fprintf_stderr_begin();
#pragma nounroll
  for (int part = 0; part < 4; part++) {
    const char *text = part == 0 ? format : part == 1 ? file : part == 2 ? function : expression;
    uint64_t size = 0;
    while (text && text[size++]) {
    }
    message = __ockl_printf_append_string_n(message, text, size, part == 3);
    if (part == 1)
      message = append_word(message, file && *file ? line : 0);
  }
  __builtin_trap();
}

// CUDA's name, which SYCL uses for AMD too.
_Noreturn void __assertfail(const char *expression, const char *file, unsigned line, const char *function,
                            size_t) {
  __assert_fail(expression, file, line, function);
}

// The last six arguments are the work-item's global and local ids.
_Noreturn void __devicelib_assert_fail(const char *expression, const char *file, int line, const char *function,
                                       uint64_t, uint64_t, uint64_t, uint64_t, uint64_t, uint64_t) {
  __assert_fail(expression, file, line, function);
}
