#include "hip.h"
#include <atomic>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>
#include <vector>

// Holds a stream up until it is opened.
struct Gate {
  std::atomic<bool> is_open{false};
  explicit Gate(hipStream_t stream) {
    OK(hipLaunchHostFunc(stream, [](void *gate) { while (!((Gate *)gate)->is_open) usleep(100); }, this));
  }
};

CASE(an_event_holds_another_stream_back) {
  hipStream_t first = new_stream(), second = new_stream();
  hipEvent_t event = new_event();
  int *number = on_device<int>(1);
  Gate gate(first);
  append<<<1, 1, 0, first>>>(number, 1);
  OK(hipEventRecord(event, first));
  OK(hipStreamWaitEvent(second, event));
  append<<<1, 1, 0, second>>>(number, 2);
  usleep(5000);
  GIVES(hipEventQuery(event), hipErrorNotReady);
  GIVES(hipStreamQuery(second), hipErrorNotReady);
  OK(hipGetLastError());
  gate.is_open = true;
  while (hipStreamQuery(second) == hipErrorNotReady) {}
  EXPECT(fetch(number) == 12);
}

CASE(the_null_stream_waits_for_blocking_streams_only) {
  hipStream_t blocking = new_stream(hipStreamDefault), other = new_stream();
  int *number = on_device<int>(1);
  Gate gate(other);
  append<<<1, 1, 0, blocking>>>(number, 1);
  append<<<1, 1>>>(number, 2);
  append<<<1, 1, 0, blocking>>>(number, 3);
  OK(hipStreamDestroy(blocking));
  append<<<1, 1>>>(number, 4);
  append<<<1, 1, 0, hipStreamPerThread>>>(number, 5);
  EXPECT(fetch(number) == 12345);
  gate.is_open = true;
  OK(hipDeviceSynchronize());
  GIVES(hipStreamSynchronize(blocking), hipErrorInvalidHandle);
}

CASE(waiting_for_a_stream_leaves_out_later_work_in_the_null_stream) {
  hipStream_t blocking = new_stream(hipStreamDefault);
  append<<<1, 1, 0, blocking>>>(on_device<int>(1), 1);
  Gate gate(0);
  OK(hipStreamSynchronize(blocking));
  OK(hipStreamQuery(blocking));
  gate.is_open = true;
  OK(hipDeviceSynchronize());
}

CASE(a_host_function_cannot_free_what_later_work_needs) {
  int *number = on_device<int>(1);
  OK(hipLaunchHostFunc(0, [](void *memory) { EXPECT(hipFree(memory) != hipSuccess); }, number));
  append<<<1, 1>>>(number, 1);
  EXPECT(fetch(number) == 1);
}

__global__ void await(int *flag, int wanted) {
  while (__hip_atomic_load(flag, __ATOMIC_ACQUIRE, __HIP_MEMORY_SCOPE_SYSTEM) != wanted) {}
  __hip_atomic_store(flag, wanted + 1, __ATOMIC_RELEASE, __HIP_MEMORY_SCOPE_SYSTEM);
}

CASE(a_kernel_waits_for_the_host_and_for_a_later_kernel) {
  std::atomic<int> *flag;
  OK(hipHostMalloc(&flag, sizeof *flag));
  *flag = 0;
  await<<<1, 1, 0, new_stream()>>>((int *)flag, 2);
  await<<<1, 1, 0, new_stream()>>>((int *)flag, 1);
  *flag = 1;
  while (*flag != 3) usleep(100);
  OK(hipDeviceSynchronize());
}

CASE(a_stream_waits_for_a_value_that_another_writes) {
  hipStream_t first = new_stream(), second = new_stream();
  int *number = on_device<int>(1), *word = on_device<int>(1);
  OK(hipStreamWaitValue32(first, word, 7, hipStreamWaitValueGte));
  append<<<1, 1, 0, first>>>(number, 2);
  append<<<1, 1, 0, second>>>(number, 1);
  OK(hipStreamWriteValue32(second, word, 9, 0));
  OK(hipStreamSynchronize(first));
  EXPECT(fetch(number) == 12);
}

CASE(events_measure_the_time_between_them) {
  hipEvent_t start = new_event(), stop = new_event();
  float milliseconds;
  GIVES(hipEventElapsedTime(&milliseconds, start, stop), hipErrorInvalidHandle);
  OK(hipEventRecord(start));
  OK(hipStreamAddCallback(0, [](hipStream_t, hipError_t status, void *) { OK(status); usleep(20000); }, nullptr, 0));
  OK(hipEventRecord(stop));
  OK(hipEventSynchronize(stop));
  OK(hipEventElapsedTime(&milliseconds, start, stop));
  EXPECT(milliseconds >= 20);
}

__global__ void add(int *sum, int value) { atomicAdd(sum, value); }

CASE(threads_launch_side_by_side) {
  int *sum = on_device<int>(1);
  std::vector<std::thread> threads;
  for (int number = 1; number <= 8; number++)
    threads.emplace_back([=] {
      int *own = on_device<int>(1);
      for (int round = 1; round <= 50; round++) {
        add<<<2, 64, 0, hipStreamPerThread>>>(sum, number);
        add<<<1, 1, 0, hipStreamPerThread>>>(own, 1);
        if (round % 10 == 0) EXPECT(fetch(own) == round);
      }
      OK(hipFree(own));
    });
  for (auto &thread : threads) thread.join();
  EXPECT(fetch(sum) == 36 * 50 * 128);
}

CASE(a_forked_child_has_a_gpu_of_its_own) {
  int *number = on_device<int>(1), status;
  append<<<1, 1>>>(number, 1);
  OK(hipDeviceSynchronize());
  if (fork() == 0) {
    add<<<1, 1>>>(number, 5);
    while (hipStreamQuery(0) == hipErrorNotReady) {}
    _exit(fetch(number));
  }
  wait(&status);
  EXPECT(WEXITSTATUS(status) == 6 && fetch(number) == 1);
}

__global__ void every_other(int *x, int first) { x[2 * threadIdx.x + first] = first + 1; }

CASE(two_streams_share_an_array_but_no_byte) {
  int *x = on_device<int>(128);
  for (int first : {0, 1}) every_other<<<1, 64, 0, new_stream()>>>(x, first);
  OK(hipDeviceSynchronize());
  EXPECT(fetch(x + 126) == 1 && fetch(x + 127) == 2);
}
