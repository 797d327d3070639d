// There is no libc++.so to hold the members of std::string, so they are instantiated where used.
#ifndef __WAVESMITH_EXTERN_TEMPLATE_LISTS_H
#define __WAVESMITH_EXTERN_TEMPLATE_LISTS_H

#define _LIBCPP_STRING_V1_EXTERN_TEMPLATE_LIST(...)

#endif
