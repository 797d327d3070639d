#include "opencl.h"

static void make_device_queue() {
  cl_queue_properties kind = CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
  cl_queue_properties properties[] = {CL_QUEUE_PROPERTIES, kind, 0};
  MAKE(clCreateCommandQueueWithProperties, context, device, properties);
}

CASE(each_work_item_starts_a_grid) {
  make_device_queue();
  cl_mem out = holding(Ints(400));
  launch(with(kernel_of(R"(
    kernel void k(global int *out, int scale) {
      int row = get_global_id(0);
      enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_WAIT_KERNEL, ndrange_1D(100),
                     ^{ out[100 * row + get_global_id(0)] = scale * row + get_global_id(0); });
    })"), out, 1000), {4});
  Ints got = fetch(out);
  for (int i = 0; i < 400; i++) EXPECT(got[i] == i / 100 * 1000 + i % 100);
}

CASE(a_child_has_local_memory_and_children) {
  make_device_queue();
  cl_mem x = holding(counting(64));
  launch(with(kernel_of(R"(
    void reverse(global int *x, local int *shared) {
      int lane = get_local_id(0);
      shared[lane] = x[lane];
      barrier(CLK_LOCAL_MEM_FENCE);
      x[lane] = shared[63 - lane];
      if (lane == 0)
        enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_WAIT_KERNEL, ndrange_1D(64), ^{ x[get_global_id(0)] *= 3; });
    }
    kernel void k(global int *x) {
      enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_WAIT_KERNEL, ndrange_1D(64, 64),
                     ^(local void *shared) { reverse(x, shared); }, 256u);
    })"), x), {1});
  Ints got = fetch(x);
  for (int i = 0; i < 64; i++) EXPECT(got[i] == 3 * (63 - i));
}

CASE(events_put_children_in_order) {
  make_device_queue();
  cl_mem number = holding(Ints{0});
  launch(with(kernel_of(R"(
    kernel void k(global int *number) {
      queue_t queue = get_default_queue();
      clk_event_t gate = create_user_event(), second, marked;
      enqueue_kernel(queue, CLK_ENQUEUE_FLAGS_NO_WAIT, ndrange_1D(1), 1, &gate, &second, ^{ *number = *number * 10 + 2; });
      enqueue_marker(queue, 1, &second, &marked);
      enqueue_kernel(queue, CLK_ENQUEUE_FLAGS_NO_WAIT, ndrange_1D(1), 1, &marked, NULL, ^{ *number = *number * 10 + 3; });
      *number = 1;
      set_user_event_status(gate, CL_COMPLETE);
      release_event(gate), release_event(second), release_event(marked);
    })"), number), {1});
  EXPECT(fetch(number)[0] == 123);
}
