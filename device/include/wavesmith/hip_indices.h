// Where a thread is in the grid.
#ifndef __WAVESMITH_HIP_INDICES_H
#define __WAVESMITH_HIP_INDICES_H

#include "config.h"

struct dim3 {
  unsigned x, y, z;
  __WAVESMITH_BOTH constexpr dim3(unsigned __x = 1, unsigned __y = 1, unsigned __z = 1)
      : x(__x), y(__y), z(__z) {}
};

extern "C" __attribute__((device, const)) __SIZE_TYPE__ __ockl_get_num_groups(unsigned);

// The members are properties of an empty constant, so the variables take no memory.
#define __WAVESMITH_AXIS(axis, value)                                                                \
  static __WAVESMITH_DEVICE unsigned __get_##axis() { return value; }                                \
  __declspec(property(get = __get_##axis)) unsigned axis;
#define __WAVESMITH_INDEX(name, along_x, along_y, along_z)                                           \
  struct __hip_builtin_##name##_t {                                                                  \
    __WAVESMITH_AXIS(x, along_x)                                                                     \
    __WAVESMITH_AXIS(y, along_y)                                                                     \
    __WAVESMITH_AXIS(z, along_z)                                                                     \
    __WAVESMITH_DEVICE operator dim3() const { return dim3(x, y, z); }                               \
  };                                                                                                 \
  static constexpr __hip_builtin_##name##_t name{};
#define __WAVESMITH_BUILTIN_INDEX(name, stem) __WAVESMITH_INDEX(name, stem##x(), stem##y(), stem##z())

__WAVESMITH_BUILTIN_INDEX(threadIdx, __builtin_amdgcn_workitem_id_)
__WAVESMITH_BUILTIN_INDEX(blockIdx, __builtin_amdgcn_workgroup_id_)
__WAVESMITH_BUILTIN_INDEX(blockDim, __builtin_amdgcn_workgroup_size_)
__WAVESMITH_INDEX(gridDim, __ockl_get_num_groups(0), __ockl_get_num_groups(1), __ockl_get_num_groups(2))

#undef __WAVESMITH_AXIS
#undef __WAVESMITH_INDEX
#undef __WAVESMITH_BUILTIN_INDEX

#define hipThreadIdx_x (threadIdx.x)
#define hipThreadIdx_y (threadIdx.y)
#define hipThreadIdx_z (threadIdx.z)
#define hipBlockIdx_x (blockIdx.x)
#define hipBlockIdx_y (blockIdx.y)
#define hipBlockIdx_z (blockIdx.z)
#define hipBlockDim_x (blockDim.x)
#define hipBlockDim_y (blockDim.y)
#define hipBlockDim_z (blockDim.z)
#define hipGridDim_x (gridDim.x)
#define hipGridDim_y (gridDim.y)
#define hipGridDim_z (gridDim.z)

#endif
