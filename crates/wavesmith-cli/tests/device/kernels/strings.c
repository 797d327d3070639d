// The mem and str functions, character classes, abs and div.
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#ifdef SYCL_NAMES
#define NAME(name) ({ extern typeof(name) __devicelib_##name; __devicelib_##name; })
#endif
#include "both_sides.h"

typedef struct {
  char left[24], right[24];
  long numerator;
  int letter;
  unsigned size;
} Input;

typedef struct {
  long numbers[64];
  char texts[10][56];
} Output;

#define NUMBER(value) *number++ = (value);
#define SIGN(value) NUMBER(((value) > 0) - ((value) < 0))
#define PLACE(found) NUMBER((found) ? (const char *)(found) - left : -1)
#define CLASS(name) NUMBER(NAME(name)(letter & 0xff) != 0)
// Gives the call a buffer that starts as `left`, with a filler after it that shows a stray write.
#define EDIT(call)                                                                                   \
  {                                                                                                  \
    char *to = *text++;                                                                              \
    for (int i = 0; i < 56; i++)                                                                     \
      to[i] = i < 24 ? left[i] : '#';                                                                \
    NUMBER((char *)call - to)                                                                        \
  }

EACH_ITEM(Input, Output) {
  const char *left = in->left, *right = in->right;
  int letter = in->letter;
  size_t size = in->size;
  long *number = out->numbers;
  char(*text)[56] = out->texts;

  NUMBER(NAME(strlen)(left)) NUMBER(NAME(strnlen)(left, size))
  SIGN(NAME(memcmp)(left, right, size)) SIGN(NAME(strcmp)(left, right)) SIGN(NAME(strncmp)(left, right, size))
  SIGN(NAME(strcoll)(left, right)) NUMBER(NAME(strspn)(left, right)) NUMBER(NAME(strcspn)(left, right))
  PLACE(NAME(memchr)(left, letter, size)) PLACE(NAME(strchr)(left, letter)) PLACE(NAME(strrchr)(left, letter))
  PLACE(NAME(strpbrk)(left, right)) PLACE(NAME(strstr)(left, right))

  EDIT(NAME(memcpy)(to + 1, right, size)) EDIT(NAME(memset)(to + 3, letter, size))
  EDIT(NAME(memmove)(to + 5, to + 2, size)) EDIT(NAME(memmove)(to + 1, to + 4, size))
  EDIT(NAME(strcpy)(to, right)) EDIT(NAME(strncpy)(to, right, size))
  EDIT(NAME(strcat)(to, right)) EDIT(NAME(strncat)(to, right, size))
  EDIT(to + NAME(strxfrm)(to, right, 24))

  char *tokens = NAME(strdup)(left), *rest;
  for (char *token = NAME(strtok_r)(tokens, right, &rest); token; token = NAME(strtok_r)(NULL, right, &rest))
    strcat(strcat(*text, token), "/");
  NAME(free)(tokens);

  CLASS(isalnum) CLASS(isalpha) CLASS(isblank) CLASS(iscntrl) CLASS(isdigit) CLASS(isgraph)
  CLASS(islower) CLASS(isprint) CLASS(ispunct) CLASS(isspace) CLASS(isupper) CLASS(isxdigit)
  NUMBER(NAME(tolower)(letter & 0xff)) NUMBER(NAME(toupper)(letter & 0xff))

  long numerator = in->numerator;
  int denominator = letter ? letter : -7;
  NUMBER(NAME(abs)(letter)) NUMBER(NAME(labs)(numerator)) NUMBER(NAME(llabs)(numerator))
  NUMBER(NAME(div)(numerator >> 33, denominator).quot) NUMBER(NAME(div)(numerator >> 33, denominator).rem)
  NUMBER(NAME(ldiv)(numerator, denominator).quot) NUMBER(NAME(ldiv)(numerator, denominator).rem)
  NUMBER(NAME(lldiv)(numerator, denominator).quot) NUMBER(NAME(lldiv)(numerator, denominator).rem)
}
