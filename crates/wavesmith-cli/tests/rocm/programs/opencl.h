// Makes an OpenCL program of named cases. It runs the one that its first argument names, with any second as the options
// of its builds, and prints "done" if that passes.
#define CL_TARGET_OPENCL_VERSION 200
#include <CL/cl.h>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <numeric>
#include <string>
#include <vector>

struct Case {
  const char *name;
  void (*body)();
  Case *next;
  static inline Case *first;
  Case(const char *name, void (*body)()) : name(name), body(body), next(first) { first = this; }
};

#define CASE(name) static void name(); static Case case_##name(#name, name); static void name()
#define EXPECT(condition) ((condition) ? (void)0 : (printf("line %d: not %s\n", __LINE__, #condition), exit(1)))
#define OK(call) do { cl_int error = (call); if (error) printf("line %d: error %d\n", __LINE__, error), exit(1); } while (0)
// For a call whose last argument takes its status.
#define MAKE(function, ...) [&] { cl_int status; auto made = function(__VA_ARGS__, &status); OK(status); return made; }()

using Ints = std::vector<int>;

inline cl_device_id device;
inline cl_context context;
inline cl_command_queue queue;
inline std::string options = "-cl-std=CL2.0 ";

inline cl_program built(cl_program program) {
  if (clBuildProgram(program, 1, &device, options.c_str(), nullptr, nullptr) == CL_SUCCESS) return program;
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
  auto set = [&](auto argument) { OK(clSetKernelArg(kernel, position++, sizeof argument, &argument)); };
  (set(arguments), ...);
  return kernel;
}

inline void launch(cl_kernel kernel, std::vector<size_t> items, std::vector<size_t> group = {}) {
  const size_t *given = group.empty() ? nullptr : group.data();
  OK(clEnqueueNDRangeKernel(queue, kernel, items.size(), nullptr, items.data(), given, 0, nullptr, nullptr));
}

int main(int count, char **arguments) {
  cl_platform_id platform;
  OK(clGetPlatformIDs(1, &platform, nullptr));
  OK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 1, &device, nullptr));
  context = MAKE(clCreateContext, nullptr, 1, &device, nullptr, nullptr);
  cl_queue_properties properties[] = {CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE, 0};
  queue = MAKE(clCreateCommandQueueWithProperties, context, device, properties);
  if (count > 2) options += arguments[2];
  for (Case *it = Case::first; it; it = it->next)
    if (count > 1 && !strcmp(it->name, arguments[1]))
      return it->body(), puts("done"), 0;
  return 2;
}
