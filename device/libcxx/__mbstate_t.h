// There are no multibyte conversions, but std::char_traits names their state.
#ifndef __WAVESMITH_MBSTATE_T_H
#define __WAVESMITH_MBSTATE_T_H

typedef struct {
  int __unused;
} mbstate_t;

#endif
