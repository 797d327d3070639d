// A program of cases that uses HIP.
#include <hip/hip_runtime.h>

#define GIVES(call, error) do { hipError_t got = (call); \
  if (got != (error)) printf("line %d: %s\n", __LINE__, hipGetErrorName(got)), exit(1); } while (0)
#define OK(call) GIVES(call, hipSuccess)
#include "cases.h"

static void set_up() {}

template <class T> T *on_device(size_t count) {
  T *memory;
  OK(hipMalloc(&memory, count * sizeof(T)));
  OK(hipMemset(memory, 0, count * sizeof(T)));
  OK(hipDeviceSynchronize());
  return memory;
}

template <class T> T fetch(const T *from) {
  T value;
  OK(hipMemcpy(&value, from, sizeof value, hipMemcpyDeviceToHost));
  return value;
}

inline hipStream_t new_stream(unsigned flags = hipStreamNonBlocking) {
  hipStream_t stream;
  OK(hipStreamCreateWithFlags(&stream, flags));
  return stream;
}

inline hipEvent_t new_event() {
  hipEvent_t event;
  OK(hipEventCreate(&event));
  return event;
}

// Appends a digit, so that the result shows the order of the launches.
__global__ void append(int *number, int digit) { *number = *number * 10 + digit; }
