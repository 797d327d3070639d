// The tests look at what these cases print.
#include "opencl.h"
#include <fstream>
#include <iterator>

CASE(binary) {
  std::ifstream file("sums.hsaco", std::ios::binary);
  std::vector<unsigned char> bytes(std::istreambuf_iterator<char>(file), {});
  const unsigned char *start = bytes.data();
  size_t size = bytes.size();
  cl_program program = built(MAKE(clCreateProgramWithBinary, context, 1, &device, &size, &start, nullptr));
  cl_mem x = holding(counting(128));
  launch(with(MAKE(clCreateKernel, program, "sums"), x), {128}, {128});
  for (int sum : fetch(x)) printf("%d ", sum);
}

CASE(prints) {
  launch(kernel_of(R"(kernel void k() { printf("%d %s %.2v2hlf\n", (int)get_global_id(0), "of", (float2)(0.5f, 2)); })"), {2});
  OK(clFinish(queue));
}

CASE(comgr) {
  kernel_of("kernel void k() {}");
  std::ifstream maps("/proc/self/maps");
  for (std::string line; getline(maps, line);)
    if (line.find("libamd_comgr") != line.npos) puts(line.c_str());
}

const char *ONES = "kernel void k(global int *x) {\n  x[get_global_id(0)] = 1;\n}";

CASE(overrun) {
  cl_mem x = holding(Ints(100));
  launch(with(kernel_of(ONES), x), {128});
  Ints got = fetch(x);
  printf("%d\n", std::accumulate(got.begin(), got.end(), 0));
}

CASE(far_overrun) {
  launch(with(kernel_of(ONES), holding(Ints(1024))), {2048});
  clFinish(queue);
}

CASE(child_overruns) {
  cl_queue_properties kind = CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
  cl_queue_properties properties[] = {CL_QUEUE_PROPERTIES, kind, 0};
  MAKE(clCreateCommandQueueWithProperties, context, device, properties);
  launch(with(kernel_of(R"(kernel void k(global int *x) {
    enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_WAIT_KERNEL, ndrange_1D(2048), ^{ x[get_global_id(0)] = 1; });
  })"), holding(Ints(1024))), {1});
  clFinish(queue);
}

CASE(race) {
  launch(with(kernel_of("kernel void k(global int *x) {\n  *x += get_global_id(0);\n}"), holding(Ints(1))), {256}, {64});
  OK(clFinish(queue));
}

CASE(unset) {
  cl_mem from = MAKE(clCreateBuffer, context, 0, 8, nullptr), to = holding(Ints(2));
  int one = 1;
  OK(clEnqueueFillBuffer(queue, from, &one, 4, 0, 4, 0, nullptr, nullptr));
  cl_kernel kernel = kernel_of("kernel void k(global int *from, global int *to) {\n  to[0] = 2 * from[0];\n  to[1] = 2 * from[1];\n}");
  launch(with(kernel, from, to), {1});
  OK(clFinish(queue));
}
