// Names for code that is written once and compiled for each floating type. The including file
// defines REAL, SUFFIX (C's, as in sinf) and OCML_TYPE (ocml's, as in __ocml_sin_f32).
#pragma once

#include "export.h"

typedef REAL Real;

#define NAMED(name) JOIN(name, SUFFIX)
#define OCML(name) JOIN(__ocml_##name##_, OCML_TYPE)
#define BUILTIN(name) NAMED(__builtin_##name)

#define PI ((Real)3.14159265358979323846)
#define BY_WIDTH(narrow, wide) (sizeof(Real) == sizeof(float) ? (Real)(narrow) : (Real)(wide))

// long double is another name for double, but ocml's declarations must say double.
#ifndef OCML_REAL
#define OCML_REAL REAL
#endif
typedef OCML_REAL OcmlReal;
