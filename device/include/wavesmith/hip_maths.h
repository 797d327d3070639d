// Clang's own maths for HIP: the C names, their C++ overloads and the fast intrinsics.
#ifndef __WAVESMITH_HIP_MATHS_H
#define __WAVESMITH_HIP_MATHS_H

#include "config.h"

#if defined(__HIP__) && !defined(__WAVESMITH_HIPRTC)
#include "hip_qualifiers.h"

#include <limits.h>
#include <stdint.h>

// In the form that they take for hiprtc, these headers need no C++ library, which is slow to parse.
#pragma push_macro("__HIPCC_RTC__")
#undef __HIPCC_RTC__
#define __HIPCC_RTC__
#include <__clang_hip_libdevice_declares.h>
#include <__clang_hip_math.h>

#include <__clang_hip_cmath.h>
#pragma pop_macro("__HIPCC_RTC__")

// Tells AMD's headers, if they are in use, not to include these again in their other form.
#define __CLANG_HIP_RUNTIME_WRAPPER_INCLUDED__ 1
#endif

#endif
