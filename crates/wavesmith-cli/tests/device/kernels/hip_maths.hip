BEGIN_CHECKS
#define UNARY(name) CHECK(name##f(f)) CHECK(name(x))
#define BINARY(name) CHECK(name##f(f, g)) CHECK(name(x, y))
UNARY(acos) UNARY(acosh) UNARY(asin) UNARY(asinh) UNARY(atan) UNARY(atanh) UNARY(cbrt) UNARY(ceil)
UNARY(cos) UNARY(cosh) UNARY(cospi) UNARY(cyl_bessel_i0) UNARY(cyl_bessel_i1)
UNARY(erf) UNARY(erfc) UNARY(erfcinv) UNARY(erfcx) UNARY(erfinv) UNARY(exp) UNARY(exp10) UNARY(exp2) UNARY(expm1)
UNARY(fabs) UNARY(floor) UNARY(ilogb) UNARY(j0) UNARY(j1) UNARY(lgamma)
UNARY(log) UNARY(log10) UNARY(log1p) UNARY(log2) UNARY(logb) UNARY(nearbyint) UNARY(normcdf) UNARY(normcdfinv)
UNARY(rcbrt) UNARY(rint) UNARY(round) UNARY(rsqrt) UNARY(sin) UNARY(sinh) UNARY(sinpi) UNARY(sqrt)
UNARY(tan) UNARY(tanh) UNARY(tgamma) UNARY(trunc) UNARY(y0) UNARY(y1)
UNARY(__finite) UNARY(__isinf) UNARY(__isnan) UNARY(__signbit)
BINARY(atan2) BINARY(copysign) BINARY(fdim) BINARY(fmax) BINARY(fmin) BINARY(fmod) BINARY(hypot)
BINARY(nextafter) BINARY(pow) BINARY(remainder) BINARY(rhypot)

#define WITH(name, ...) CHECK(name##f(f, __VA_ARGS__)) CHECK(name(x, __VA_ARGS__))
#define TO_INTEGER(name) CHECK(name##f(modest)) CHECK(name(modest))
WITH(ldexp, small) WITH(scalbn, small) WITH(scalbln, small) WITH(powi, small)
TO_INTEGER(lrint) TO_INTEGER(llrint) TO_INTEGER(lround) TO_INTEGER(llround)
CHECK(fmaf(f, g, h)) CHECK(fma(x, y, z)) CHECK(nanf("1")) CHECK(nan("1"))
CHECK(jnf(3, f)) CHECK(jn(3, x)) CHECK(ynf(3, f)) CHECK(yn(3, x))
CHECK(norm3df(f, g, h)) CHECK(norm3d(x, y, z)) CHECK(norm4df(f, g, h, 1)) CHECK(norm4d(x, y, z, 1))
CHECK(rnorm3df(f, g, h)) CHECK(rnorm3d(x, y, z)) CHECK(rnorm4df(f, g, h, 1)) CHECK(rnorm4d(x, y, z, 1))
CHECK(normf(3, in.floats)) CHECK(norm(3, in.doubles)) CHECK(rnormf(3, in.floats)) CHECK(rnorm(3, in.doubles))

int whole;
float first, second;
double one, two;
CHECK(frexpf(f, &whole)) CHECK(isfinite(f) ? whole : 0) CHECK(frexp(x, &whole)) CHECK(isfinite(x) ? whole : 0)
CHECK(remquof(f, g, &whole)) CHECK(whole) CHECK(remquo(x, y, &whole)) CHECK(whole)
CHECK(modff(f, &first)) CHECK(first) CHECK(modf(x, &one)) CHECK(one)
sincosf(f, &first, &second), sincos(x, &one, &two);
CHECK(first) CHECK(second) CHECK(one) CHECK(two)
sincospif(f, &first, &second), sincospi(x, &one, &two);
CHECK(first) CHECK(second) CHECK(one) CHECK(two)
__sincosf(f, &first, &second);
CHECK(first) CHECK(second)

CHECK(__cosf(f)) CHECK(__sinf(f)) CHECK(__tanf(f)) CHECK(__expf(f)) CHECK(__exp10f(f))
CHECK(__logf(f)) CHECK(__log2f(f)) CHECK(__log10f(f)) CHECK(__powf(f, g)) CHECK(__saturatef(f))
CHECK(fdividef(f, g)) CHECK(__fdividef(f, g)) CHECK(__fdiv_rn(f, g)) CHECK(__frcp_rn(f))
CHECK(__fsqrt_rn(f)) CHECK(__frsqrt_rn(f)) CHECK(__ddiv_rn(x, y)) CHECK(__drcp_rn(x)) CHECK(__dsqrt_rn(x))

CHECK(abs(small)) CHECK(labs(small)) CHECK(llabs(small)) CHECK(abs(f)) CHECK(abs(x))
CHECK(min(i, j)) CHECK(max(i, j)) CHECK(min(a, b)) CHECK(max(u, v)) CHECK(min(f, g)) CHECK(max(x, y))
CHECK(isinf(f)) CHECK(isnan(x)) CHECK(isnormal(f)) CHECK(signbit(x)) CHECK(isunordered(f, g))
CHECK(isgreater(f, g)) CHECK(isgreaterequal(x, y)) CHECK(isless(f, g)) CHECK(islessequal(x, y)) CHECK(islessgreater(f, g))
CHECK(sqrt(f)) CHECK(sqrt(u)) CHECK(pow(f, small)) CHECK(fmax(f, x))
END_CHECKS
