#include "hip.h"
#include "arrays.h"
#include <cassert>

__global__ void store(int *x, long index) {
  x[index] = 1; // store
}

__global__ void read_and_add(int *x, int from, int to) {
  int value = x[from]; // read first
  x[0] = value + atomicAdd(x + to, 5); // then add
}

// The allocation has 100 elements, and its page 1024.
CASE(overrun) {
  int *x = on_device<int>(100);
  for (int round = 0; round < 2; round++) store<<<1, 1>>>(x, 100);
  puts(hipGetErrorName(hipDeviceSynchronize()));
}

CASE(overrun_after_an_overread) {
  int *x = on_device<int>(100);
  for (int round = 0; round < 3; round++) read_and_add<<<1, 1>>>(x, 500, 1023);
  EXPECT(fetch(x) == 0 + 2 * 5);
}

CASE(overrun_of_registered_memory) {
  alignas(4096) static int page[1024];
  int *x;
  OK(hipHostRegister(page, 400, hipHostRegisterMapped));
  OK(hipHostGetDevicePointer((void **)&x, page, 0));
  store<<<1, 1>>>(x, 100);
  GIVES(hipDeviceSynchronize(), hipErrorIllegalAddress);
  EXPECT(page[100] == 0);
}

CASE(far_overrun) {
  int *x = on_device<int>(100), *neighbour = on_device<int>(1 << 20);
  store<<<1, 1>>>(x, 1024);
  OK(hipGetLastError());
  GIVES(hipDeviceSynchronize(), hipErrorIllegalAddress);
  GIVES(hipMemset(neighbour, 0, 4), hipErrorIllegalAddress);
  OK(hipDeviceReset());
  EXPECT(fetch(on_device<int>(1)) == 0);
}

__global__ void copy(const int4 *x, int4 *to) {
  to[threadIdx.x] = x[threadIdx.x]; // copy
}

CASE(overread) {
  int *x = on_device<int>(101), *to = on_device<int>(4 * 257);
  OK(hipMemsetD32(x, 7, 101));
  for (int round = 0; round < 2; round++) copy<<<1, 256>>>((int4 *)x, (int4 *)to);
  if (hipDeviceSynchronize() != hipSuccess) return;
  EXPECT(fetch(to + 100) == 7 && fetch(to + 101) == 0);
  copy<<<1, 257>>>((int4 *)x, (int4 *)to);
  GIVES(hipDeviceSynchronize(), hipErrorIllegalAddress);
}

CASE(wild_index) {
  store<<<1, 1>>>(on_device<int>(100), 1 << 30);
  GIVES(hipDeviceSynchronize(), hipErrorIllegalAddress);
}

CASE(host_pointer) {
  int *own = new int(5);
  store<<<1, 1>>>(own, 0);
  GIVES(hipDeviceSynchronize(), hipErrorIllegalAddress);
  EXPECT(*own == 5);
}

CASE(use_after_free) {
  int *x = on_device<int>(100);
  OK(hipFree(x));
  on_device<int>(100);
  store<<<1, 1>>>(x, 2);
  GIVES(hipDeviceSynchronize(), hipErrorIllegalAddress);
}

CASE(double_free) {
  int *x = on_device<int>(100);
  OK(hipFree(x));
  GIVES(hipFree(x), hipErrorInvalidValue);
}

__device__ int table[4];

CASE(long_copies) {
  int *x = on_device<int>(100), host[101] = {7};
  GIVES(hipMemcpy(x, host, sizeof host, hipMemcpyHostToDevice), hipErrorInvalidValue);
  GIVES(hipMemcpyToSymbol(table, host, 20), hipErrorInvalidValue);
  EXPECT(fetch(x) == 0);
  OK(hipFree(x));
  GIVES(hipMemcpy(host, x, 4, hipMemcpyDeviceToHost), hipErrorInvalidValue);
}

CASE(bad_launches) {
  store<<<1, 2048>>>(nullptr, 0);
  GIVES(hipGetLastError(), hipErrorInvalidConfiguration);
  store<<<0, 1>>>(nullptr, 0);
  GIVES(hipGetLastError(), hipErrorInvalidConfiguration);
  store<<<1, 1, 1 << 20>>>(nullptr, 0);
  GIVES(hipGetLastError(), hipErrorInvalidValue);
  GIVES(hipLaunchKernel((void *)bad_launches, 1, 1, nullptr, 0, 0), hipErrorInvalidDeviceFunction);
  OK(hipDeviceSynchronize());
}

CASE(bad_images) {
  hipModule_t module;
  GIVES(hipModuleLoadData(&module, "no code at all"), hipErrorInvalidImage);
  GIVES(hipModuleLoadData(&module, (void *)8), hipErrorInvalidImage);
  GIVES(hipModuleLoad(&module, "missing.hsaco"), hipErrorFileNotFound);
}

__global__ void positive(int x) {
  printf("x is %d\n", x);
  assert(x > 0);
}

CASE(failed_assertion) {
  puts("before");
  positive<<<1, 1>>>(-1);
  OK(hipGetLastError());
  GIVES(hipStreamSynchronize(0), hipErrorLaunchFailure);
}

CASE(never_waits) { positive<<<1, 1>>>(1); }

CASE(unsupported) {
  hipIpcMemHandle_t handle;
  for (int round = 0; round < 3; round++) GIVES(hipIpcGetMemHandle(&handle, nullptr), hipErrorNotSupported);
}

__global__ void past_lds(int *to, int index) {
  __shared__ int tile[64];
  tile[threadIdx.x] = 1;
  __syncthreads();
  to[threadIdx.x] = tile[threadIdx.x] + tile[index]; // past_lds
}

CASE(read_past_lds) {
  int *x = on_device<int>(64);
  past_lds<<<1, 64>>>(x, 4096);
  if (hipDeviceSynchronize() == hipSuccess) EXPECT(fetch(x) == 1);
}

__global__ void count(int *total) {
  *total += threadIdx.x; // count
}

CASE(race_in_a_kernel) {
  int *total = on_device<int>(1);
  for (int round = 0; round < 3; round++) count<<<1, 128>>>(total);
}

__global__ void load(const int *x, int *to) {
  *to = x[3] > 0 ? x[0] : 2; // load
}

CASE(unset_allocation) {
  int *x;
  OK(hipMalloc(&x, 16));
  OK(hipMemset(x, 0, 12));
  load<<<1, 1>>>(x, on_device<int>(1));
}

CASE(race_of_two_kernels) {
  int *x = on_device<int>(4), *to = on_device<int>(1);
  store<<<1, 1, 0, new_stream()>>>(x, 3);
  load<<<1, 1, 0, new_stream()>>>(x, to);
}

CASE(race_of_a_fill_and_a_kernel) {
  int *x = on_device<int>(4);
  OK(hipMemset(x, 1, 16));
  store<<<1, 1, 0, new_stream()>>>(x, 3);
}

CASE(race_in_a_graph) {
  int *x = on_device<int>(1);
  hipGraph_t graph;
  hipGraphNode_t node;
  hipGraphExec_t executable;
  hipMemsetParams fill = {x, 4, 1, 0, 1, 1};
  OK(hipGraphCreate(&graph, 0));
  for (int branch = 0; branch < 2; branch++) OK(hipGraphAddMemsetNode(&node, graph, nullptr, 0, &fill));
  OK(hipGraphInstantiate(&executable, graph, nullptr, nullptr, 0));
  OK(hipGraphLaunch(executable, 0));
}

__global__ void spin(volatile int *x) { while (*x == 0) {} }

CASE(endless) {
  spin<<<1, 1>>>(on_device<int>(1));
  GIVES(hipDeviceSynchronize(), hipErrorLaunchTimeOut);
}

__global__ void sample(hipTextureObject_t texture, int *to) {
  *to = tex2D<int>(texture, 1.5f, 0.5f) > 0 ? 1 : *to; // sample
}

CASE(destroyed_texture) {
  hipTextureObject_t texture = new_texture(resource_of(counting_array<int>({4, 4})));
  OK(hipDestroyTextureObject(texture));
  GIVES(hipDestroyTextureObject(texture), hipErrorInvalidValue);
  sample<<<1, 1>>>(texture, on_device<int>(1));
  GIVES(hipDeviceSynchronize(), hipErrorIllegalAddress);
}

CASE(freed_array) {
  hipArray_t array = counting_array<int>({4, 4});
  hipTextureObject_t texture = new_texture(resource_of(array));
  OK(hipFreeArray(array));
  int row[4];
  GIVES(hipMemcpyAtoH(row, array, 0, 16), hipErrorInvalidValue);
  GIVES(hipFreeArray(array), hipErrorContextIsDestroyed);
  sample<<<1, 1>>>(texture, on_device<int>(1));
  GIVES(hipDeviceSynchronize(), hipErrorIllegalAddress);
}

CASE(bad_textures) {
  hipArray_t array = counting_array<int>({4, 4});
  int zeros[20] = {}, *memory = on_device<int>(100);
  GIVES(hipMemcpy2DToArray(array, 4, 0, zeros, 16, 16, 1, hipMemcpyHostToDevice), hipErrorInvalidValue);
  GIVES(hipMemcpy2DToArray(array, 0, 0, zeros, 16, 6, 1, hipMemcpyHostToDevice), hipErrorInvalidValue);
  GIVES(hipMemcpyToArray(array, 4, 0, zeros, 64, hipMemcpyHostToDevice), hipErrorInvalidValue);
  EXPECT(contents<int>(array) == counting<int>(16));
  hipTextureObject_t texture;
  hipTextureDesc sampling = {};
  hipChannelFormatDesc format = hipCreateChannelDesc<int>();
  for (hipResourceDesc bad : {resource_of(memory, format, 404), resource_of(memory + 1, format, 4)})
    GIVES(hipCreateTextureObject(&texture, &bad, &sampling, nullptr), hipErrorInvalidValue);
  GIVES(hipMallocArray(&array, &format, 16385), hipErrorInvalidValue);
  new_texture(resource_of(new_array<int>({4})), {{hipAddressModeBorder}, {}, {}, 0, {1}});
}

CASE(no_images) {
  int has_images;
  hipArray_t array;
  hipChannelFormatDesc format = hipCreateChannelDesc<int>();
  OK(hipDeviceGetAttribute(&has_images, hipDeviceAttributeImageSupport, 0));
  EXPECT(!has_images);
  GIVES(hipMallocArray(&array, &format, 4), hipErrorNotSupported);
}

CASE(unset_array) {
  sample<<<1, 1>>>(new_texture(resource_of(new_array<int>({4, 4}))), on_device<int>(1));
}

CASE(race_on_an_array) {
  hipArray_t array = counting_array<int>({4, 4});
  hipTextureObject_t texture = new_texture(resource_of(array));
  int *row = on_device<int>(4), *to = on_device<int>(1);
  OK(hipMemcpy2DToArrayAsync(array, 0, 0, row, 16, 16, 1, hipMemcpyDeviceToDevice, new_stream()));
  sample<<<1, 1, 0, new_stream()>>>(texture, to);
}

CASE(race_behind_an_idle_stream) {
  hipStream_t idle = new_stream(hipStreamDefault);
  int *x = on_device<int>(4), *to = on_device<int>(1);
  store<<<1, 1>>>(x, 3);
  OK(hipStreamSynchronize(idle));
  load<<<1, 1, 0, new_stream()>>>(x, to);
}
