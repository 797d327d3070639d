// Each CHECK stores the bits of an expression for each thread. The kernel is built twice, with our
// header and by hiprtc, and the two runs must store the same.
#ifndef __HIPCC_RTC__
#include <hip/hip_bf16.h>
#include <hip/hip_complex.h>
#include <hip/hip_fp16.h>
#endif

typedef unsigned long long Word;

struct Inputs {
  Word bits[3];
  double doubles[3];
  // Within the range of every integer type, but for its sign.
  double modest;
  float floats[3];
  unsigned short halves[6], bfloats[6];
};

struct Stored {
  Word line, words[4];
};

// Which NaN an operation gives is not part of its meaning.
template <class T> __device__ T canonical(T value) { return value; }
__device__ float canonical(float value) { return value == value ? value : __builtin_nanf(""); }
__device__ double canonical(double value) { return value == value ? value : __builtin_nan(""); }
__device__ float2 canonical(float2 value) { return make_float2(canonical(value.x), canonical(value.y)); }
__device__ double2 canonical(double2 value) { return make_double2(canonical(value.x), canonical(value.y)); }
__device__ float canonical(__half value) { return canonical(__half2float(value)); }
__device__ float2 canonical(__half2 value) { return canonical(__half22float2(value)); }
#ifndef __HIPCC_RTC__
__device__ float canonical(__hip_bfloat16 value) { return canonical(__bfloat162float(value)); }
__device__ float2 canonical(__hip_bfloat162 value) { return canonical(__bfloat1622float2(value)); }
#endif

template <class T> __device__ void store(Stored *&next, unsigned line, T value) {
  auto settled = canonical(value);
  static_assert(sizeof settled <= sizeof next->words, "");
  next->line = line;
  __builtin_memcpy(next++->words, &settled, sizeof settled);
}

#define CHECK(...) store(next, __LINE__, __VA_ARGS__);

// For what hiprtc lacks or gets wrong: it evaluates the second expression.
#ifdef __HIPCC_RTC__
#define CHECK_AGAINST(ours, meaning) CHECK(meaning)
#else
#define CHECK_AGAINST(ours, meaning) CHECK(ours)
#endif

#define MODES(stem, x) CHECK(stem##_rn(x)) CHECK(stem##_rz(x)) CHECK(stem##_ru(x)) CHECK(stem##_rd(x))

#define BEGIN_CHECKS                                                                                 \
  extern "C" __global__ void __launch_bounds__(128) check(const Inputs *inputs, Stored *stored, unsigned each) { \
    unsigned local = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;            \
    unsigned thread = ((blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x) * 128 + local; \
    const Inputs in = inputs[thread];                                                                \
    Stored *next = stored + thread * each;                                                           \
    [[maybe_unused]] Word a = in.bits[0], b = in.bits[1], c = in.bits[2];                            \
    [[maybe_unused]] unsigned u = a, v = b, w = c;                                                   \
    [[maybe_unused]] int i = a, j = b, small = int(c % 41) - 20;                                     \
    [[maybe_unused]] float f = in.floats[0], g = in.floats[1], h = in.floats[2];                     \
    [[maybe_unused]] double x = in.doubles[0], y = in.doubles[1], z = in.doubles[2], modest = in.modest;
#define END_CHECKS }
