// Starts OpenCL for a program of cases, whose argument is the options of its builds.
#include "../../exec/programs/cases.h"
#define CL_TARGET_OPENCL_VERSION 200
#include <CL/cl.h>
#include <numeric>
#include <vector>

// For a call whose last argument takes its status.
#define MAKE(function, ...) [&] { cl_int status; auto made = function(__VA_ARGS__, &status); OK(status); return made; }()

using Ints = std::vector<int>;

inline cl_device_id device;
inline cl_context context;
inline cl_command_queue queue;

inline cl_program built(cl_program program) {
  if (clBuildProgram(program, 1, &device, ("-cl-std=CL2.0 " + argument).c_str(), nullptr, nullptr) == CL_SUCCESS) return program;
  static char log[1 << 16];
  clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof log, log, nullptr);
  puts(log);
  exit(1);
}

inline cl_kernel kernel_of(const char *source, const char *name = "k") {
  return MAKE(clCreateKernel, built(MAKE(clCreateProgramWithSource, context, 1, &source, nullptr)), name);
}

template <class T> cl_mem holding(std::vector<T> values) {
  return MAKE(clCreateBuffer, context, CL_MEM_COPY_HOST_PTR, values.size() * sizeof(T), values.data());
}

template <class T = int> std::vector<T> fetch(cl_mem buffer) {
  size_t size;
  OK(clGetMemObjectInfo(buffer, CL_MEM_SIZE, sizeof size, &size, nullptr));
  std::vector<T> values(size / sizeof(T));
  OK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, size, values.data(), 0, nullptr, nullptr));
  return values;
}

inline Ints counting(size_t count) {
  Ints values(count);
  std::iota(values.begin(), values.end(), 0);
  return values;
}

template <class... Arguments> cl_kernel with(cl_kernel kernel, Arguments... arguments) {
  cl_uint position = 0;
  auto set = [&](auto value) { OK(clSetKernelArg(kernel, position++, sizeof value, &value)); };
  (set(arguments), ...);
  return kernel;
}

inline void launch(cl_kernel kernel, std::vector<size_t> items, std::vector<size_t> group = {}) {
  const size_t *given = group.empty() ? nullptr : group.data();
  OK(clEnqueueNDRangeKernel(queue, kernel, items.size(), nullptr, items.data(), given, 0, nullptr, nullptr));
}

static void set_up() {
  cl_platform_id platform;
  OK(clGetPlatformIDs(1, &platform, nullptr));
  OK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 1, &device, nullptr));
  context = MAKE(clCreateContext, nullptr, 1, &device, nullptr, nullptr);
  cl_queue_properties properties[] = {CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE, 0};
  queue = MAKE(clCreateCommandQueueWithProperties, context, device, properties);
}
