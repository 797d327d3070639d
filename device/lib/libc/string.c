// The mem and str functions.
#include "../export.h"

void *malloc(size_t);

// The back end expands these builtins in place, and never into a call.
EXPORT(void *, memcpy, (void *restrict to, const void *restrict from, size_t size), (to, from, size)) {
  return __builtin_memcpy(to, from, size);
}
EXPORT(void *, memmove, (void *to, const void *from, size_t size), (to, from, size)) {
  return __builtin_memmove(to, from, size);
}
EXPORT(void *, memset, (void *to, int byte, size_t size), (to, byte, size)) {
  return __builtin_memset(to, byte, size);
}

EXPORT(int, memcmp, (const void *left, const void *right, size_t size), (left, right, size)) {
  for (const unsigned char *x = left, *y = right; size--; x++, y++)
    if (*x != *y)
      return *x - *y;
  return 0;
}

EXPORT(void *, memchr, (const void *bytes, int wanted, size_t size), (bytes, wanted, size)) {
  for (const unsigned char *at = bytes; size--; at++)
    if (*at == (unsigned char)wanted)
      return (void *)at;
  return nullptr;
}

EXPORT(size_t, strnlen, (const char *text, size_t most), (text, most)) {
  size_t length = 0;
  while (length < most && text[length])
    length++;
  return length;
}

EXPORT(size_t, strlen, (const char *text), (text)) {
  const char *end = text;
  while (*end)
    end++;
  return end - text;
}

EXPORT(char *, strcpy, (char *restrict to, const char *restrict from), (to, from)) {
  for (char *at = to; (*at++ = *from++);) {
  }
  return to;
}

EXPORT(char *, strncpy, (char *restrict to, const char *restrict from, size_t size), (to, from, size)) {
  for (size_t i = 0; i < size; i++)
    from += (to[i] = *from) != 0;
  return to;
}

EXPORT(char *, strcat, (char *restrict to, const char *restrict from), (to, from)) {
  strcpy(to + strlen(to), from);
  return to;
}

EXPORT(char *, strncat, (char *restrict to, const char *restrict from, size_t most), (to, from, most)) {
  char *end = to + strlen(to);
  while (most-- && *from)
    *end++ = *from++;
  *end = 0;
  return to;
}

EXPORT(char *, strdup, (const char *text), (text)) {
  char *copy = malloc(strlen(text) + 1);
  return copy ? strcpy(copy, text) : nullptr;
}

EXPORT(int, strncmp, (const char *left, const char *right, size_t most), (left, right, most)) {
  for (; most--; left++, right++)
    if (*left != *right || !*left)
      return (unsigned char)*left - (unsigned char)*right;
  return 0;
}

EXPORT(int, strcmp, (const char *left, const char *right), (left, right)) { return strncmp(left, right, SIZE_MAX); }

// The only locale is C's.
EXPORT(int, strcoll, (const char *left, const char *right), (left, right)) { return strcmp(left, right); }

EXPORT(size_t, strxfrm, (char *restrict to, const char *restrict from, size_t size), (to, from, size)) {
  size_t length = strlen(from);
  if (length < size)
    strcpy(to, from);
  return length;
}

EXPORT(char *, strchr, (const char *text, int wanted), (text, wanted)) {
  while (*text && *text != (char)wanted)
    text++;
  return *text == (char)wanted ? (char *)text : nullptr;
}

EXPORT(char *, strrchr, (const char *text, int wanted), (text, wanted)) {
  const char *last = nullptr;
  do
    last = *text == (char)wanted ? text : last;
  while (*text++);
  return (char *)last;
}

static size_t span(const char *text, const char *set, bool inside) {
  size_t length = 0;
  while (text[length] && (strchr(set, text[length]) != nullptr) == inside)
    length++;
  return length;
}

EXPORT(size_t, strspn, (const char *text, const char *set), (text, set)) { return span(text, set, true); }
EXPORT(size_t, strcspn, (const char *text, const char *set), (text, set)) { return span(text, set, false); }

EXPORT(char *, strpbrk, (const char *text, const char *set), (text, set)) {
  text += strcspn(text, set);
  return *text ? (char *)text : nullptr;
}

EXPORT(char *, strstr, (const char *text, const char *wanted), (text, wanted)) {
  size_t length = strlen(wanted);
  while (strncmp(text, wanted, length) != 0)
    if (!*text++)
      return nullptr;
  return (char *)text;
}

EXPORT(char *, strtok_r, (char *restrict text, const char *restrict separators, char **restrict rest),
       (text, separators, rest)) {
  char *token = text ? text : *rest;
  token += strspn(token, separators);
  char *end = token + strcspn(token, separators);
  *rest = end + (*end != 0);
  if (end == token)
    return nullptr;
  *end = 0;
  return token;
}
