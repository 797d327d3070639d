// A kernel runs as 2 work-groups of 128. Each work-item has 64 cells of zeros to fill, and all share 4,096 random words.
// `put` fills the next cell, and `put_float` and `put_double` take all NaNs for one.

#define BLOCK 128
#define CELLS 64

#ifdef __HIP__
#include <hip/hip_runtime.h>
typedef unsigned uint;
#define ENTRY extern "C" __global__
#define GLOBAL
#else
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#define ENTRY kernel
#define GLOBAL global
#endif

#define KERNEL(name) ENTRY void name(GLOBAL uint *out, GLOBAL const uint *in)
#define START                                                                                                          \
  const uint id = __builtin_amdgcn_workitem_id_x(), group = __builtin_amdgcn_workgroup_id_x();                         \
  const uint item = group * BLOCK + id, a = in[item], b = in[item + 256], c = in[item + 512], uniform = in[group];     \
  GLOBAL uint *cell = out + item * CELLS

#define put(...) (*cell++ = (uint)(__VA_ARGS__))
#define put_long(...) ({ unsigned long whole_ = (__VA_ARGS__); put(whole_); put(whole_ >> 32); })
#define put_float(...)                                                                                                 \
  ({ union { float f; uint u; } it_ = {(float)(__VA_ARGS__)}; put((it_.u << 1) > 0xff000000 ? ~0u : it_.u); })
#define put_double(...)                                                                                                \
  ({ union { double d; unsigned long u; } it_ = {(double)(__VA_ARGS__)};                                               \
     put_long((it_.u << 1) > 0xffe0000000000000 ? ~0ul : it_.u); })
