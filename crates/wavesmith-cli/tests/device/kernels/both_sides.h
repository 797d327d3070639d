// EACH_ITEM(Input, Output) { body } makes the body a kernel over two arrays, or for the host a
// program from standard input to standard output. It sees `in` and a zeroed `out`.
#ifdef __cplusplus
#define EXPORTED extern "C"
#else
#define EXPORTED
#endif

#ifdef __HIP__
#define DEVICE __attribute__((device))
#define KERNEL __attribute__((global))
#else
#define DEVICE
#define KERNEL __attribute__((amdgpu_kernel))
#endif

#ifdef __AMDGCN__
#define ENTRY(Input, Output)                                                                         \
  EXPORTED KERNEL void each_item(const Input *in, Output *out) {                                     \
    unsigned item = __builtin_amdgcn_workgroup_id_x() * 64 + __builtin_amdgcn_workitem_id_x();       \
    compute(in + item, out + item);                                                                  \
  }
#else
#include <stdio.h>
#define ENTRY(Input, Output)                                                                         \
  int main(void) {                                                                                   \
    for (Input in; fread(&in, sizeof in, 1, stdin);) {                                               \
      Output out;                                                                                    \
      __builtin_memset(&out, 0, sizeof out);                                                         \
      compute(&in, &out);                                                                            \
      fwrite(&out, sizeof out, 1, stdout);                                                           \
    }                                                                                                \
  }
#endif

#define EACH_ITEM(Input, Output)                                                                     \
  DEVICE static void compute(const Input *in, Output *out);                                          \
  ENTRY(Input, Output)                                                                               \
  DEVICE static void compute(const Input *in, Output *out)

// The test prefixes names with __devicelib_ to try SYCL's.
#ifndef NAME
#define NAME(name) name
#endif
