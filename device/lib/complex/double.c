#define REAL double
#define SUFFIX
#define OCML_TYPE f64
#define MULTIPLY __muldc3
#define DIVIDE __divdc3
#include "../complex.h"
