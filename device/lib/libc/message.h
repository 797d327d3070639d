// Builds a hostcall printf message: the stream, the format, then the arguments.
#pragma once

#include <stdarg.h>
#include <stdint.h>

typedef uint64_t Message;

Message __ockl_fprintf_stdout_begin(void);
Message __ockl_fprintf_stderr_begin(void);
Message __ockl_printf_append_string_n(Message, const char *text, uint64_t size, uint32_t is_last);
Message __ockl_printf_append_args(Message, uint32_t count, uint64_t, uint64_t, uint64_t, uint64_t, uint64_t,
                                  uint64_t, uint64_t, uint32_t is_last);

static inline Message append_word(Message message, uint64_t word) {
  return __ockl_printf_append_args(message, 1, word, 0, 0, 0, 0, 0, 0, 0);
}

// Returns printf's result.
static inline int finish(Message message) { return __ockl_printf_append_args(message, 0, 0, 0, 0, 0, 0, 0, 0, 1); }
