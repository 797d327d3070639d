#include "opencl.h"

const char *TWICE = "kernel void k(global int *x) { x[get_global_id(0)] *= 2; }";

CASE(the_runtime_copies_and_fills) {
  cl_mem from = holding(counting(3000)), to = holding(Ints(3000));
  int pattern[2] = {-1, -2};
  OK(clEnqueueCopyBuffer(queue, from, to, 4, 0, 4 * 2001, 0, nullptr, nullptr));
  OK(clEnqueueFillBuffer(queue, to, pattern, 8, 4 * 2002, 4 * 996, 0, nullptr, nullptr));
  Ints got = fetch(to);
  for (int i = 0; i < 3000; i++) EXPECT(got[i] == (i < 2001 ? i + 1 : i == 2001 || i >= 2998 ? 0 : pattern[i % 2]));

  size_t start[] = {8, 1, 1}, zero[] = {0, 0, 0}, size[] = {12, 2, 2};
  Ints box(12);
  OK(clEnqueueCopyBufferRect(queue, from, to, start, zero, size, 40, 400, 12, 24, 0, nullptr, nullptr));
  OK(clEnqueueReadBufferRect(queue, from, CL_TRUE, start, zero, size, 40, 400, 12, 24, box.data(), 0, nullptr, nullptr));
  got = fetch(to);
  for (int i = 0; i < 12; i++) EXPECT(box[i] == 112 + i % 3 + i / 3 % 2 * 10 + i / 6 * 100 && got[i] == box[i]);
}

CASE(a_large_transfer_arrives_whole) {
  Ints values = counting(40 << 20);
  cl_mem buffer = MAKE(clCreateBuffer, context, 0, 4 * values.size(), nullptr);
  OK(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, 4 * values.size(), values.data(), 0, nullptr, nullptr));
  EXPECT(fetch(buffer) == values);
}

CASE(kernels_use_the_hosts_memory) {
  Ints values = counting(96);
  cl_kernel twice = kernel_of(TWICE);
  for (int *start : {&values[0], &values[32]}) {
    cl_mem buffer = MAKE(clCreateBuffer, context, CL_MEM_USE_HOST_PTR, 4 * 64, start);
    launch(with(twice, buffer), {64});
    void *mapped = MAKE(clEnqueueMapBuffer, queue, buffer, CL_TRUE, CL_MAP_READ, 0, 4 * 64, 0, nullptr, nullptr);
    EXPECT(mapped == start);
  }
  for (int i = 0; i < 96; i++) EXPECT(values[i] == (i / 32 == 1 ? 4 : 2) * i);

  int *shared = (int *)clSVMAlloc(context, CL_MEM_READ_WRITE | CL_MEM_SVM_FINE_GRAIN_BUFFER, 4, 0);
  *shared = 21;
  OK(clSetKernelArgSVMPointer(twice, 0, shared));
  launch(twice, {1});
  OK(clFinish(queue));
  EXPECT(*shared == 42);
}

CASE(a_launch_has_its_offset_local_memory_and_scratch) {
  cl_mem out = holding(Ints(100));
  cl_kernel kernel = with(kernel_of(R"(
    kernel void k(global int *out, int step, local int *shared) {
      int own[200], lane = get_local_id(0);
      for (int i = 0; i < 200; i++) own[i * step % 200] = i;
      shared[lane] = get_global_id(0) + own[lane * step % 200];
      barrier(CLK_LOCAL_MEM_FENCE);
      out[get_global_linear_id()] = shared[get_local_size(0) - 1 - lane];
    })"), out, 7);
  OK(clSetKernelArg(kernel, 2, 4 * 64, nullptr));
  size_t offset = 1000, items = 100, group = 64;
  OK(clEnqueueNDRangeKernel(queue, kernel, 1, &offset, &items, &group, 0, nullptr, nullptr));
  Ints got = fetch(out);
  for (int i = 0; i < 100; i++) EXPECT(got[i] == (i < 64 ? 1000 + 2 * (63 - i) : 1064 + 2 * (99 - i)));
}

CASE(an_event_holds_another_queue_back) {
  cl_mem buffer = holding(Ints{3});
  cl_command_queue other = MAKE(clCreateCommandQueueWithProperties, context, device, nullptr);
  cl_event gate = MAKE(clCreateUserEvent, context), doubled, read;
  size_t one = 1;
  int value = 0;
  OK(clEnqueueNDRangeKernel(queue, with(kernel_of(TWICE), buffer), 1, nullptr, &one, nullptr, 1, &gate, &doubled));
  OK(clEnqueueReadBuffer(other, buffer, CL_FALSE, 0, 4, &value, 1, &doubled, &read));
  OK(clFlush(queue));
  OK(clSetUserEventStatus(gate, CL_COMPLETE));
  OK(clWaitForEvents(1, &read));
  cl_ulong start, end;
  OK(clGetEventProfilingInfo(doubled, CL_PROFILING_COMMAND_START, 8, &start, nullptr));
  OK(clGetEventProfilingInfo(doubled, CL_PROFILING_COMMAND_END, 8, &end, nullptr));
  EXPECT(value == 6 && start < end);
}

CASE(a_pipe_carries_every_packet_once) {
  const char *source = R"(
    kernel void put(write_only pipe int to) { int value = get_global_id(0); write_pipe(to, &value); }
    kernel void take(read_only pipe int from, global int *seen) {
      reserve_id_t places = work_group_reserve_read_pipe(from, get_local_size(0));
      int value;
      if (is_valid_reserve_id(places)) {
        if (read_pipe(from, places, get_local_id(0), &value) == 0) atomic_inc(seen + value);
        work_group_commit_read_pipe(from, places);
      }
    })";
  cl_mem pipe = MAKE(clCreatePipe, context, 0, sizeof(int), 192, nullptr), seen = holding(Ints(192));
  launch(with(kernel_of(source, "put"), pipe), {192}, {64});
  // The last work-group finds the pipe empty.
  launch(with(kernel_of(source, "take"), pipe, seen), {256}, {64});
  EXPECT(fetch(seen) == Ints(192, 1));
}
