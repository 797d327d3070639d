#define REAL float
#define SUFFIX f
#define OCML_TYPE f32
#define MULTIPLY __mulsc3
#define DIVIDE __divsc3
#include "../complex.h"
