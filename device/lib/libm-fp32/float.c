#define REAL float
#define SUFFIX f
#define OCML_TYPE f32
#include "../real.h"
