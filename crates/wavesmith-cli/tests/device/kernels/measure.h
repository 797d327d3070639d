// Evaluates maths in the type REAL on the device, and in long double on the host as the reference.
// The test defines REAL, SUFFIX, and RESULTS as a list of RESULT(expression).
#include <math.h>

#define PASTE(head, tail) PASTE_EXPANDED(head, tail)
#define PASTE_EXPANDED(head, tail) head##tail

// (high + low) * 2^power: a long double, in a form that Rust can read.
typedef struct {
  double high, low, power;
} Number;

#ifdef __AMDGCN__
typedef REAL Real;
#ifndef F
#define F(name) NAME(PASTE(name, SUFFIX))
#endif
#define IN_OWN_TYPE F
#define RESULT(...) next++->high = (__VA_ARGS__);
#else
_Static_assert(__LDBL_MANT_DIG__ >= 64, "the reference needs more bits than a double has");
typedef long double Real;
#define F(name) name##l
#define IN_OWN_TYPE(name) PASTE(name, SUFFIX)
#define RESULT(...) *next++ = split((__VA_ARGS__));

static Number split(long double value) {
  int power = 0;
  long double fraction = isfinite(value) ? frexpl(value, &power) : value;
  return (Number){fraction, isfinite(value) ? fraction - (double)fraction : 0, power};
}

// What the host's library may lack. The reductions are exact.
static long double half_turns(long double x) { return sinl(x * M_PIl); }
static long double own_sinpil(long double x) {
  long double turn = remainderl(x, 2), nearer = fabsl(turn) > 0.5 ? copysignl(1, turn) - turn : turn;
  return nearer == 0 ? copysignl(0, x) : half_turns(nearer);
}
static long double own_cospil(long double x) { return half_turns(0.5 - fabsl(remainderl(x, 2))); }
#define sinpil own_sinpil
#define cospil own_cospil
#define rsqrtl(x) (1 / sqrtl(x))
#endif

typedef struct {
  double x, y, z, w;
} Input;
typedef struct {
  Number results[COUNT];
} Output;

EACH_ITEM(Input, Output) {
  Real x = in->x, y = in->y, z = in->z, w = in->w, first, second;
  __typeof__(__builtin_complex(x, y)) pair;
  int whole, power = __builtin_isfinite(in->w) ? (long)__builtin_fmin(__builtin_fmax(in->w, -3000), 3000) : 0;
  Number *next = out->results;
  RESULTS
}
