// The tests run these cases on AMD's HIP, and most on Wavesmith's too.
#include "../../exec/programs/hip.h"
#include <cassert>
#include <hip/hip_cooperative_groups.h>
#include <hip/hiprtc.h>
#include <sys/wait.h>
#include <unistd.h>
#include <vector>

__device__ int total = 5;

__global__ void gather(const int *a, const int *b, const int *c, int *out) { *out = total + *a + *b + *c; }

CASE(streams_use_a_pool_and_every_kind_of_memory) {
  static int registered = 4000;
  int *pinned, *managed, *pooled, *mapped, ten = 10;
  hipStream_t first = new_stream(), second = new_stream();
  hipEvent_t gathered = new_event();
  OK(hipHostMalloc(&pinned, 4));
  OK(hipMallocManaged(&managed, 4));
  OK(hipHostRegister(&registered, 4, hipHostRegisterMapped));
  OK(hipHostGetDevicePointer((void **)&mapped, &registered, 0));
  OK(hipMallocAsync(&pooled, 4, first));
  OK(hipMemcpyToSymbol(total, &ten, 4));
  *pinned = 200, *managed = 3;
  gather<<<1, 1, 0, first>>>(pinned, managed, mapped, pooled);
  OK(hipEventRecord(gathered, first));
  OK(hipStreamWaitEvent(second, gathered));
  append<<<1, 1, 0, second>>>(pooled, 7);
  OK(hipMemcpyAsync(pinned, pooled, 4, hipMemcpyDeviceToHost, second));
  OK(hipFreeAsync(pooled, second));
  OK(hipStreamSynchronize(second));
  EXPECT(*pinned == 42137);
}

__device__ __noinline__ int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

__global__ void through_the_heap(int *out) {
  volatile int *own = (int *)malloc(sizeof(int));
  *own = fibonacci(*out + 7);
  *out = *own;
  free((void *)own);
}

CASE(a_graph_runs_a_recursion_that_allocates) {
  int *number = on_device<int>(1);
  hipStream_t stream = new_stream();
  hipGraph_t graph;
  hipGraphExec_t ready;
  OK(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
  through_the_heap<<<1, 1, 0, stream>>>(number);
  append<<<1, 1, 0, stream>>>(number, 4);
  OK(hipStreamEndCapture(stream, &graph));
  OK(hipGraphInstantiate(&ready, graph, nullptr, nullptr, 0));
  OK(hipGraphLaunch(ready, stream));
  OK(hipStreamSynchronize(stream));
  EXPECT(fetch(number) == 134);
}

__global__ void rotate(int *x) {
  if (threadIdx.x == 0) x[blockIdx.x] = blockIdx.x;
  cooperative_groups::this_grid().sync();
  if (threadIdx.x == 0) x[gridDim.x + blockIdx.x] = x[(blockIdx.x + 1) % gridDim.x];
}

CASE(a_grid_meets_at_its_barrier) {
  int *x = on_device<int>(16);
  void *arguments[] = {&x};
  OK(hipLaunchCooperativeKernel((void *)rotate, 8, 64, arguments, 0, 0));
  for (int i = 0; i < 8; i++) EXPECT(fetch(x + 8 + i) == (i + 1) % 8);
}

CASE(hiprtc) {
  const char *source = R"(extern "C" __global__ void say(int x) { printf("%d times 7 is %d\n", x, 7 * x); })";
  hiprtcProgram program;
  size_t size;
  EXPECT(!hiprtcCreateProgram(&program, source, "say.hip", 0, nullptr, nullptr));
  EXPECT(!hiprtcCompileProgram(program, 0, nullptr) && !hiprtcGetCodeSize(program, &size));
  std::vector<char> code(size);
  EXPECT(!hiprtcGetCode(program, code.data()));
  hipModule_t module;
  hipFunction_t say;
  int six = 6;
  void *arguments[] = {&six};
  OK(hipModuleLoadData(&module, code.data()));
  OK(hipModuleGetFunction(&say, module, "say"));
  OK(hipModuleLaunchKernel(say, 1, 1, 1, 1, 1, 1, 0, 0, arguments, nullptr));
  OK(hipDeviceSynchronize());
}

__global__ void greet() { printf("item %d of %s is %.1f\n", threadIdx.x, "many", threadIdx.x / 2.0); }

CASE(prints) {
  greet<<<1, 130>>>();
  OK(hipDeviceSynchronize());
}

__global__ void positive(int x) { assert(x > 0); }

CASE(asserts) {
  positive<<<1, 1>>>(-1);
  puts(hipGetErrorName(hipDeviceSynchronize()));
}

__global__ void await(volatile int *flag) {
  while (!*flag) continue;
}

CASE(overruns_within_the_page) {
  append<<<1, 1>>>(on_device<int>(1) + 1, 1);
  OK(hipDeviceSynchronize());
}

CASE(overruns_while_another_stream_spins) {
  int *flag = on_device<int>(1);
  hipStream_t waiting = new_stream(), failing = new_stream();
  await<<<1, 1, 0, waiting>>>(flag);
  append<<<1, 1, 0, failing>>>(flag + 1024, 1);
  append<<<1, 1, 0, failing>>>(flag, 1);
  puts(hipGetErrorName(hipDeviceSynchronize()));
}

__global__ void store_four(int4 *to) { *to = {1, 2, 3, 4}; }

CASE(virtual_memory) {
  hipMemAllocationProp kind = {};
  kind.type = hipMemAllocationTypePinned, kind.location.type = hipMemLocationTypeDevice;
  size_t page;
  char *start;
  hipMemGenericAllocationHandle_t pieces[2];
  OK(hipMemGetAllocationGranularity(&page, &kind, hipMemAllocationGranularityMinimum));
  OK(hipMemAddressReserve((void **)&start, 3 * page, 0, nullptr, 0));
  for (auto &piece : pieces) OK(hipMemCreate(&piece, page, &kind, 0));
  hipMemAccessDesc access = {kind.location, hipMemAccessFlagsProtReadWrite};
  for (int i : {0, 1}) {
    OK(hipMemMap(start + i * page, page, 0, pieces[i], 0));
    OK(hipMemSetAccess(start + i * page, page, &access, 1));
  }
  store_four<<<1, 1>>>((int4 *)(start + page - 8));
  OK(hipDeviceSynchronize());
  OK(hipMemUnmap(start + page, page));
  OK(hipMemMap(start + 2 * page, page, 0, pieces[1], 0));
  OK(hipMemSetAccess(start + 2 * page, page, &access, 1));
  EXPECT(fetch((int *)(start + page - 4)) == 2 && fetch((int *)(start + 2 * page)) == 3);
}

CASE(forks) {
  int *number = on_device<int>(1), status;
  if (fork() == 0) {
    append<<<1, 1>>>(number, 1);
    _exit(hipDeviceSynchronize());
  }
  wait(&status);
  printf("signal %d\n", WTERMSIG(status));
}
