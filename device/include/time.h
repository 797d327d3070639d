// A GPU has no calendar, but the C++ library names these types.
#ifndef __WAVESMITH_TIME_H
#define __WAVESMITH_TIME_H

#include <stddef.h>

typedef long clock_t;
typedef long time_t;

struct timespec {
  time_t tv_sec;
  long tv_nsec;
};

#endif
