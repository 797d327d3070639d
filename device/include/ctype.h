// Character classes of the C locale.
#ifndef __WAVESMITH_CTYPE_H
#define __WAVESMITH_CTYPE_H

#include "wavesmith/config.h"

__WAVESMITH_DECLARE(int isalnum(int));
__WAVESMITH_DECLARE(int isalpha(int));
__WAVESMITH_DECLARE(int isblank(int));
__WAVESMITH_DECLARE(int iscntrl(int));
__WAVESMITH_DECLARE(int isdigit(int));
__WAVESMITH_DECLARE(int isgraph(int));
__WAVESMITH_DECLARE(int islower(int));
__WAVESMITH_DECLARE(int isprint(int));
__WAVESMITH_DECLARE(int ispunct(int));
__WAVESMITH_DECLARE(int isspace(int));
__WAVESMITH_DECLARE(int isupper(int));
__WAVESMITH_DECLARE(int isxdigit(int));
__WAVESMITH_DECLARE(int tolower(int));
__WAVESMITH_DECLARE(int toupper(int));

#endif
