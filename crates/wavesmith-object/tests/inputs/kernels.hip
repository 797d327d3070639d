// Enough of HIP to compile for the host too, without its headers.
#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
struct dim3 { unsigned x, y, z; };
extern "C" int hipLaunchKernel(const void *, dim3, dim3, void **, unsigned long, void *);

namespace maths {
template <class T> __global__ void scale(T *data, T factor) {
  data[__builtin_amdgcn_workitem_id_x()] *= factor * __builtin_amdgcn_workgroup_size_x();
}
template __global__ void scale(float *, float);
template __global__ void scale(int *, int);
}
