// printf for code whose compiler does not expand it: C, C++ and IR. The host does the formatting,
// so the format is read here only for the types of its arguments.
#include "../export.h"
#include "../../include/stdio.h"
#include "message.h"

size_t strnlen(const char *, size_t);
char *strchr(const char *, int);

// `text` need have no NUL within `most` bytes. ockl pads a last, partial word with zeros.
static Message append_text(Message message, const char *text, size_t most) {
  size_t length = strnlen(text, most);
  if (length > 0)
    message = __ockl_printf_append_string_n(message, text, length, false);
  return length % 8 == 0 ? append_word(message, 0) : message;
}

typedef struct {
  const char *next;
  // Negative when there is none.
  int precision;
  bool in_conversion, is_long;
} Scanner;

// Moves to the next letter that takes an argument, a conversion's or a '*', and returns it or 0.
static char next_argument(Scanner *scanner) {
  for (char letter; (letter = *scanner->next);) {
    scanner->next++;
    if (!scanner->in_conversion) {
      *scanner = (Scanner){scanner->next, .precision = -1, .in_conversion = letter == '%'};
    } else if (letter == '*') {
      return letter;
    } else if (letter == '.') {
      scanner->precision = 0;
    } else if (letter >= '0' && letter <= '9') {
      if (scanner->precision >= 0)
        scanner->precision = scanner->precision * 10u + (letter - '0');
    } else if (strchr("ljztqL", letter)) {
      scanner->is_long = true;
    } else if (!strchr("-+ #'h", letter)) {
      scanner->in_conversion = false;
      if (strchr("diouxXbBcspnfFeEgGaA", letter))
        return letter;
    }
  }
  return 0;
}

EXPORT(int, vfprintf, (FILE *restrict stream, const char *restrict format, va_list arguments),
       (stream, format, arguments)) {
  Message message = stream == stderr ? __ockl_fprintf_stderr_begin() : __ockl_fprintf_stdout_begin();
  message = append_text(message, format, SIZE_MAX);
  Scanner scanner = {.next = format};
  for (char letter; (letter = next_argument(&scanner));) {
    // A double or a pointer is passed in the same way as a long.
    bool is_wide = letter != '*' && letter != 'c' && (scanner.is_long || !strchr("diouxXbB", letter));
    uint64_t word = is_wide ? va_arg(arguments, uint64_t) : va_arg(arguments, uint32_t);
    if (letter == '*' && scanner.precision == 0)
      scanner.precision = word;
    if (letter == 's')
      message = append_text(message, word ? (const char *)word : "(null)", (size_t)scanner.precision);
    else
      message = append_word(message, word);
  }
  return finish(message);
}

EXPORT(int, vprintf, (const char *restrict format, va_list arguments), (format, arguments)) {
  return vfprintf(stdout, format, arguments);
}

#define VARIADIC(name, stream, ...)                                                                  \
  int name(__VA_ARGS__, ...) {                                                                       \
    va_list arguments;                                                                               \
    va_start(arguments, format);                                                                     \
    int result = vfprintf(stream, format, arguments);                                                \
    va_end(arguments);                                                                               \
    return result;                                                                                   \
  }
VARIADIC(printf, stdout, const char *restrict format)
VARIADIC(__devicelib_printf, stdout, const char *restrict format)
VARIADIC(fprintf, stream, FILE *restrict stream, const char *restrict format)
VARIADIC(__devicelib_fprintf, stream, FILE *restrict stream, const char *restrict format)

EXPORT(int, puts, (const char *text), (text)) { return fprintf(stdout, "%s\n", text); }

EXPORT(int, putchar, (int c), (c)) {
  fprintf(stdout, "%c", c);
  return (unsigned char)c;
}
