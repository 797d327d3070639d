// Character classes of the C locale.
#include "../export.h"

static bool within(int c, int first, int last) { return c >= first && c <= last; }

#define CHARACTER(name, value)                                                                       \
  EXPORT(int, name, (int c), (c)) { return value; }

CHARACTER(isdigit, within(c, '0', '9'))
CHARACTER(islower, within(c, 'a', 'z'))
CHARACTER(isupper, within(c, 'A', 'Z'))
CHARACTER(isalpha, islower(c) || isupper(c))
CHARACTER(isalnum, isalpha(c) || isdigit(c))
CHARACTER(isxdigit, isdigit(c) || within(c, 'a', 'f') || within(c, 'A', 'F'))
CHARACTER(isblank, c == ' ' || c == '\t')
CHARACTER(isspace, c == ' ' || within(c, '\t', '\r'))
CHARACTER(iscntrl, within(c, 0, 0x1f) || c == 0x7f)
CHARACTER(isprint, within(c, ' ', '~'))
CHARACTER(isgraph, within(c, '!', '~'))
CHARACTER(ispunct, isgraph(c) && !isalnum(c))
CHARACTER(tolower, isupper(c) ? c - 'A' + 'a' : c)
CHARACTER(toupper, islower(c) ? c - 'a' + 'A' : c)
