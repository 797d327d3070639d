BEGIN_CHECKS
__half p = __ushort_as_half(in.halves[0]), q = __ushort_as_half(in.halves[1]), r = __short_as_half(in.halves[2]), s;
__half2 pp = make_half2(p, __ushort_as_half(in.halves[3])), qq = __halves2half2(q, __ushort_as_half(in.halves[4]));
__half2 rr(r, __ushort_as_half(in.halves[5])), ss;

CHECK(sizeof p * 100 + alignof(__half)) CHECK(sizeof pp * 100 + alignof(__half2)) CHECK(pp.x) CHECK(pp.y)
CHECK(__half_as_short(p)) CHECK(__half_as_ushort(p)) CHECK(__half_raw(p).x) CHECK(__half(__half_raw(p)))
CHECK(__half2half2(p)) CHECK(__low2half(pp)) CHECK(__high2half(pp)) CHECK(__low2half2(pp)) CHECK(__high2half2(pp))
CHECK(__lows2half2(pp, qq)) CHECK(__highs2half2(pp, qq)) CHECK(__lowhigh2highlow(pp))
CHECK(__float2half(f)) MODES(__float2half, f) MODES(__float2half, modest) CHECK(__half2float(p))
CHECK(__float2half2_rn(f)) CHECK(__floats2half2_rn(f, g)) CHECK(__float22half2_rn(make_float2(f, g)))
CHECK(__low2float(pp)) CHECK(__high2float(pp)) CHECK(__half22float2(pp))
CHECK(half(f)) CHECK(half(small)) CHECK(float(p)) CHECK(double(p)) CHECK(int(half(small * 0.3f))) CHECK(__ldg(&pp))
CHECK(__ldca(&p)) CHECK(__ldcg(&pp)) CHECK(__ldcs(&p))

__half fits = __float2half(float(modest) / 64 - small * 0.3f);
fits = __hmax(__hmin(fits, half(30000)), half(-30000));
#define INTEGER(name, from, to) MODES(__half2##name, from) MODES(__##name##2half, to)
INTEGER(short, fits, i) INTEGER(int, fits, i >> 14) INTEGER(ll, fits, i >> 14)
INTEGER(ushort, __habs(fits), u) INTEGER(uint, __habs(fits), u >> 15) INTEGER(ull, __habs(fits), u >> 15)

#define COMPARISON(name) CHECK(__h##name(p, q)) CHECK(__h##name##2(pp, qq)) CHECK(__hb##name##2(pp, qq))
#define COMPARISONS(name, sign) COMPARISON(name) COMPARISON(name##u) CHECK(p sign q) CHECK(pp sign qq)
COMPARISONS(eq, ==) COMPARISONS(ne, !=) COMPARISONS(lt, <) COMPARISONS(le, <=) COMPARISONS(gt, >) COMPARISONS(ge, >=)
CHECK(__hisnan(p)) CHECK(__hisinf(p)) CHECK(__hisnan2(pp)) CHECK(__hisinf2(pp))

#define OPERATOR(sign) CHECK(p sign q) CHECK(pp sign qq) CHECK((s = p, s sign##= q)) CHECK((ss = pp, ss sign##= qq))
#define ARITHMETIC(name, sign)                                                                       \
  CHECK(name(p, q)) CHECK(name##2(pp, qq)) CHECK(name##_sat(p, q)) CHECK(name##2_sat(pp, qq)) OPERATOR(sign)
ARITHMETIC(__hadd, +) ARITHMETIC(__hsub, -) ARITHMETIC(__hmul, *)
CHECK(amd_mixed_dot(__floats2half2_rn(small, 2), __floats2half2_rn(0.25f, i % 9), 0.5f, i & 1))
CHECK(__hdiv(p, q)) CHECK(__h2div(pp, qq)) OPERATOR(/)
CHECK(__hfma(p, q, r)) CHECK(__hfma2(pp, qq, rr)) CHECK(__hfma_sat(p, q, r)) CHECK(__hfma2_sat(pp, qq, rr))
CHECK(__hneg(p)) CHECK(__hneg2(pp)) CHECK(__habs(p)) CHECK(__habs2(pp)) CHECK(-p) CHECK(+p) CHECK(-pp) CHECK(+pp)
CHECK((s = p, s++)) CHECK(++s) CHECK(s--) CHECK(--s) CHECK((ss = pp, ss++)) CHECK(++ss) CHECK(ss--) CHECK(--ss)
CHECK(__hmax(p, q)) CHECK(__hmin(p, q)) CHECK(__hmax_nan(p, q)) CHECK(__hmin_nan(p, q))
CHECK_AGAINST(__hmax2(pp, qq), __half2(__hmax(p, q), __hmax(pp.y, qq.y)))
CHECK_AGAINST(__hmin2(pp, qq), __half2(__hmin(p, q), __hmin(pp.y, qq.y)))

#define FUNCTION(name) CHECK(h##name(p)) CHECK(h2##name(pp))
FUNCTION(ceil) FUNCTION(cos) FUNCTION(exp) FUNCTION(exp10) FUNCTION(exp2) FUNCTION(floor) FUNCTION(log) FUNCTION(log10)
FUNCTION(log2) FUNCTION(rcp) FUNCTION(rint) FUNCTION(rsqrt) FUNCTION(sin) FUNCTION(sqrt) FUNCTION(trunc)

__half2 *cell = reinterpret_cast<__half2 *>(&stored[thread * each + each - 1].words);
*cell = __half2half2(fits);
CHECK(unsafeAtomicAdd(cell, __floats2half2_rn(small, 1))) CHECK(*cell)
*cell = __float2half2_rn(0);
END_CHECKS
