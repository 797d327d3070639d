#define REAL long double
#define SUFFIX l
#define OCML_TYPE f64
#define OCML_REAL double
#include "../complex.h"
