// hiprtc's header has no __hip_bfloat16. It works the same values out in float, and rounds them with
// its older type hip_bfloat16.
#ifdef __HIPCC_RTC__
__device__ float rounded(float value) { return float(hip_bfloat16(value)); }
__device__ float2 rounded(float first, float second) { return make_float2(rounded(first), rounded(second)); }
__device__ float clamped(float value) { return value < 0 ? 0 : value > 1 ? 1 : value; }
// Rounding to odd on the way keeps the second rounding right.
__device__ float narrowed(double value) {
  float cut = __double2float_rz(value);
  return rounded(__uint_as_float(__float_as_uint(cut) | (cut != value)));
}
#endif

BEGIN_CHECKS
float fp = __uint_as_float(in.bfloats[0] << 16), fq = __uint_as_float(in.bfloats[1] << 16);
float fr = __uint_as_float(in.bfloats[2] << 16);
#ifndef __HIPCC_RTC__
__hip_bfloat16 p = __ushort_as_bfloat16(in.bfloats[0]), q = __short_as_bfloat16(in.bfloats[1]), s;
__hip_bfloat16 r = __ushort_as_bfloat16(in.bfloats[2]);
__hip_bfloat162 pq = make_bfloat162(p, q), qr = __halves2bfloat162(q, r), ss;
#endif

CHECK_AGAINST(__bfloat16_as_ushort(p), in.bfloats[0]) CHECK_AGAINST(__bfloat16_as_short(p), in.bfloats[0])
CHECK_AGAINST(__bfloat162float(p), fp) CHECK_AGAINST(__low2float(pq), fp) CHECK_AGAINST(__high2float(pq), fq)
CHECK_AGAINST(__low2bfloat16(pq), fp) CHECK_AGAINST(__high2bfloat16(pq), fq)
CHECK_AGAINST(__bfloat162bfloat162(p), rounded(fp, fp)) CHECK_AGAINST(__bfloat1622float2(pq), rounded(fp, fq))
CHECK_AGAINST(__low2bfloat162(pq), rounded(fp, fp)) CHECK_AGAINST(__high2bfloat162(pq), rounded(fq, fq))
CHECK_AGAINST(__lows2bfloat162(pq, qr), rounded(fp, fq)) CHECK_AGAINST(__highs2bfloat162(pq, qr), rounded(fq, fr))
CHECK_AGAINST(__lowhigh2highlow(pq), rounded(fq, fp))
CHECK_AGAINST(__float2bfloat16(f), rounded(f)) CHECK_AGAINST(__float2bfloat16_rn(f), rounded(f))
CHECK_AGAINST(__double2bfloat16(x), narrowed(x)) CHECK_AGAINST(__hip_bfloat16(small), float(small))
CHECK_AGAINST(__float2bfloat162_rn(f), rounded(f, f)) CHECK_AGAINST(__floats2bfloat162_rn(f, g), rounded(f, g))
CHECK_AGAINST(__float22bfloat162_rn(make_float2(f, g)), rounded(f, g))

#define COMPARISON(name, first, second)                                                              \
  CHECK_AGAINST(__h##name(p, q), first) CHECK_AGAINST(__h##name##2(pq, qr), rounded(first, second))  \
  CHECK_AGAINST(__hb##name##2(pq, qr), first && second)
#define COMPARISONS(name, sign)                                                                      \
  COMPARISON(name, fp sign fq, fq sign fr) CHECK_AGAINST(p sign q, fp sign fq)                       \
  COMPARISON(name##u, (fp sign fq || isunordered(fp, fq)), (fq sign fr || isunordered(fq, fr)))
COMPARISONS(eq, ==) COMPARISONS(ne, !=) COMPARISONS(lt, <) COMPARISONS(le, <=) COMPARISONS(gt, >) COMPARISONS(ge, >=)
CHECK_AGAINST(pq <= qr, fp <= fq && fq <= fr) CHECK_AGAINST(pq >= qr, fp >= fq && fq >= fr)
CHECK_AGAINST(__hisnan(p), isnan(fp)) CHECK_AGAINST(__hisnan2(pq), rounded(isnan(fp), isnan(fq))) CHECK_AGAINST(__hisinf2(pq), rounded(isinf(fp), isinf(fq)))

#define OPERATOR(one, two, sign)                                                                     \
  CHECK_AGAINST(one(p, q), rounded(fp sign fq)) CHECK_AGAINST(two(pq, qr), rounded(fp sign fq, fq sign fr)) \
  CHECK_AGAINST(p sign q, rounded(fp sign fq)) CHECK_AGAINST((ss = pq, ss sign##= qr), rounded(fp sign fq, fq sign fr))
OPERATOR(__hadd, __hadd2, +) OPERATOR(__hsub, __hsub2, -) OPERATOR(__hmul, __hmul2, *) OPERATOR(__hdiv, __h2div, /)
CHECK_AGAINST(__hadd_sat(p, q), clamped(rounded(fp + fq))) CHECK_AGAINST((s = p, ++s), rounded(fp + 1))
CHECK_AGAINST(__hfma(p, q, r), rounded(fmaf(fp, fq, fr)))
CHECK_AGAINST(__hfma2(pq, qr, pq), rounded(fmaf(fp, fq, fp), fmaf(fq, fr, fq)))
CHECK_AGAINST(-p, -fp) CHECK_AGAINST(__habs2(pq), rounded(fabsf(fp), fabsf(fq)))
CHECK_AGAINST(__hmax(p, q), fmaxf(fp, fq)) CHECK_AGAINST(__hmin2(pq, qr), rounded(fminf(fp, fq), fminf(fq, fr)))

#define FUNCTION(name) CHECK_AGAINST(h2##name(pq), rounded(name##f(fp), name##f(fq)))
FUNCTION(ceil) FUNCTION(cos) FUNCTION(exp) FUNCTION(exp10) FUNCTION(exp2) FUNCTION(floor) FUNCTION(log) FUNCTION(log10)
FUNCTION(log2) FUNCTION(rint) FUNCTION(rsqrt) FUNCTION(sin) FUNCTION(sqrt) FUNCTION(trunc)
CHECK_AGAINST(hrcp(p), rounded(1 / fp)) CHECK_AGAINST(__shfl_xor(p, 1), __shfl_xor(fp, 1))
END_CHECKS
