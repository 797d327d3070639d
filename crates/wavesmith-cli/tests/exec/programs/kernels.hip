#include "hip.h"
#include <hip/hip_cooperative_groups.h>
#include <hip/hip_ext.h>
#include <hip/hiprtc.h>
#include <string>

__global__ void lanes(int *count) { *count = __builtin_amdgcn_wavefrontsize(); }

CASE(the_properties_are_the_gpus) {
  hipDeviceProp_t gpu;
  int *seen = on_device<int>(1), value;
  OK(hipGetDeviceProperties(&gpu, 0));
  lanes<<<1, 1>>>(seen);
  EXPECT(gpu.warpSize == fetch(seen) && gpu.sharedMemPerBlock == 65536 && gpu.maxThreadsPerMultiProcessor == 2048);
  if (gpu.warpSize == 64)
    EXPECT(!strcmp(gpu.gcnArchName, "gfx90a:sramecc+:xnack-") && gpu.major == 9 && gpu.multiProcessorCount == 104);
  else
    EXPECT(!strcmp(gpu.gcnArchName, "gfx1100") && gpu.major == 11 && gpu.multiProcessorCount == 48);
  EXPECT(gpu.arch.hasDoubles && gpu.arch.has3dGrid && !gpu.arch.hasDynamicParallelism && gpu.isLargeBar);
  const std::pair<hipDeviceAttribute_t, int> same[] = {
      {hipDeviceAttributeWarpSize, gpu.warpSize}, {hipDeviceAttributeMultiprocessorCount, gpu.multiProcessorCount},
      {hipDeviceAttributeMaxGridDimY, gpu.maxGridSize[1]}, {hipDeviceAttributeL2CacheSize, gpu.l2CacheSize},
      {hipDeviceAttributeMaxSharedMemoryPerMultiprocessor, 65536}, {hipDeviceAttributeCooperativeLaunch, 1},
      {hipDeviceAttributeMemoryPoolsSupported, gpu.memoryPoolsSupported}, {hipDeviceAttributeVirtualMemoryManagementSupported, 0}};
  for (auto [attribute, wanted] : same) {
    OK(hipDeviceGetAttribute(&value, attribute, 0));
    EXPECT(value == wanted);
  }
  GIVES(hipSetDevice(1), hipErrorInvalidDevice);
}

__global__ void reverse(int *x) {
  extern __shared__ int tile[];
  tile[threadIdx.x] = threadIdx.x + 1000 * blockIdx.z;
  __syncthreads();
  x[blockIdx.z * blockDim.x + threadIdx.x] = tile[blockDim.x - 1 - threadIdx.x];
}

CASE(dynamic_lds_limits_the_occupancy) {
  int *x = on_device<int>(512), blocks, grid, size;
  reverse<<<dim3(1, 1, 2), 256, 1024>>>(x);
  EXPECT(fetch(x) == 255 && fetch(x + 511) == 1000);
  OK(hipOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, reverse, 256, 0));
  EXPECT(blocks == 2048 / 256);
  OK(hipOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, reverse, 256, 20000));
  EXPECT(blocks == 65536 / 20000);
  OK(hipOccupancyMaxPotentialBlockSize(&grid, &size, reverse));
  EXPECT(size == 1024);
}

// In each round, every work-group takes over what its neighbour had.
__global__ void rotate(int *x, int rounds) {
  auto grid = cooperative_groups::this_grid();
  int item = grid.thread_rank(), size = grid.size(), value = item;
  for (int round = 0; round < rounds; round++) {
    x[item] = value;
    grid.sync();
    value = x[(item + blockDim.x) % size];
    grid.sync();
  }
  x[item] = grid.is_valid() ? value : -1;
}

CASE(a_cooperative_grid_meets_at_its_barrier) {
  int *x = on_device<int>(200 * 128), rounds = 3;
  void *arguments[] = {&x, &rounds};
  OK(hipLaunchCooperativeKernel((void *)rotate, 200, 128, arguments, 0, 0));
  EXPECT(fetch(x + 5) == 3 * 128 + 5 && fetch(x + 199 * 128) == 2 * 128);
  GIVES(hipLaunchCooperativeKernel((void *)rotate, 100000, 128, arguments, 0, 0), hipErrorCooperativeLaunchTooLarge);
}

// The first work-group writes words whose halves are equal, and the others count those that are not.
__global__ void tear(unsigned long *words, int *torn) {
  for (unsigned long round = 0; round < 4000; round++) {
    if (blockIdx.x == 0) {
      __hip_atomic_store(words + threadIdx.x, round << 32 | round, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
    } else {
      auto word = __hip_atomic_load(words + threadIdx.x, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
      if (word >> 32 != (unsigned)word) atomicAdd(torn, 1);
    }
  }
}

CASE(a_wide_atomic_load_never_sees_half_of_a_store) {
  int *torn = on_device<int>(1);
  tear<<<2, 256>>>(on_device<unsigned long>(256), torn);
  EXPECT(fetch(torn) == 0);
}

__global__ void halve(float *x) { *x *= 0.5f; }

// The host's side is linked with -ffast-math, so its threads flush denormals.
CASE(the_hosts_floating_point_modes_do_not_reach_a_kernel) {
  int *bits = on_device<int>(1);
  OK(hipMemsetD32(bits, 0x00800000, 1));
  halve<<<1, 1>>>((float *)bits);
  EXPECT(fetch(bits) == 0x00400000);
}

__global__ void keep(int **slot) { *slot = new int(17); }
__global__ void take(int **slot, int *to) { *to = **slot, delete *slot; }

CASE(the_heap_lasts_from_one_kernel_to_the_next) {
  int **slot = on_device<int *>(1), *value = on_device<int>(1);
  keep<<<1, 1>>>(slot);
  take<<<1, 1>>>(slot, value);
  EXPECT(fetch(value) == 17);
}

static hipModule_t compile(const char *source) {
  hiprtcProgram program;
  size_t size;
  hipModule_t module;
  hiprtcCreateProgram(&program, source, "source.hip", 0, nullptr, nullptr);
  EXPECT(hiprtcCompileProgram(program, 0, nullptr) == HIPRTC_SUCCESS);
  hiprtcGetCodeSize(program, &size);
  std::string code(size, 0);
  hiprtcGetCode(program, code.data());
  OK(hipModuleLoadData(&module, code.data()));
  return module;
}

CASE(a_module_takes_its_arguments_in_either_form) {
  hipModule_t module = compile(R"(__device__ int base = 100;
      extern "C" __global__ void add(char more, int *x) { x[blockIdx.x * 4 + threadIdx.x] += base + more; })");
  hipFunction_t add;
  hipDeviceptr_t base;
  GIVES(hipModuleGetFunction(&add, module, "subtract"), hipErrorNotFound);
  OK(hipModuleGetFunction(&add, module, "add"));
  struct { char more; int *x; } packed = {1, on_device<int>(8)};
  size_t size = sizeof packed;
  void *each[] = {&packed.more, &packed.x};
  void *extra[] = {HIP_LAUNCH_PARAM_BUFFER_POINTER, &packed, HIP_LAUNCH_PARAM_BUFFER_SIZE, &size, HIP_LAUNCH_PARAM_END};
  OK(hipModuleLaunchKernel(add, 2, 1, 1, 4, 1, 1, 0, 0, each, nullptr));
  OK(hipModuleGetGlobal(&base, nullptr, module, "base"));
  OK(hipMemsetD32(base, 1000, 1));
  packed.more = 2;
  OK(hipExtModuleLaunchKernel(add, 4, 1, 1, 4, 1, 1, 0, 0, nullptr, extra));
  EXPECT(fetch(packed.x + 3) == 1103 && fetch(packed.x + 4) == 101);
  OK(hipModuleUnload(module));
  GIVES(hipModuleUnload(module), hipErrorInvalidHandle);
}

__global__ void apply(int (**function)(int), int *x) { *x = (*function)(*x + 1); }

CASE(a_kernel_calls_a_function_of_another_module) {
  int *x = on_device<int>(1), wanted = 0;
  for (int factor : {3, 5}) {
    std::string source = "__device__ int scale(int x) { return x * " + std::to_string(factor) + "; }";
    hipDeviceptr_t pointer;
    OK(hipModuleGetGlobal(&pointer, nullptr, compile((source + "__device__ int (*pointer)(int) = scale;").c_str()), "pointer"));
    apply<<<1, 1>>>((int (**)(int))pointer, x);
    wanted = (wanted + 1) * factor;
    EXPECT(fetch(x) == wanted);
  }
}
