#define REAL double
#define SUFFIX
#define OCML_TYPE f64
#include "../real.h"
