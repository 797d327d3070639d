// flags: -cl-std=CL2.0
#include "harness.h"
#define SYNC barrier(CLK_LOCAL_MEM_FENCE)

KERNEL(tree_sum) {
  START;
  local uint sums[BLOCK];
  sums[id] = a;
  for (uint step = BLOCK / 2; step; step /= 2) {
    SYNC;
    if (id < step) sums[id] += sums[id + step];
  }
  SYNC;
  put(sums[0]), put(sums[id]);
}

KERNEL(sort_in_rounds_that_depend_on_input) {
  START;
  local uint keys[2][BLOCK];
  local uint *from = keys[0], *to = keys[1];
  from[id] = a;
  for (uint round = 0; round < 5 + uniform % 4; round++) {
    SYNC;
    uint other = from[id ^ (1 << round % 7)];
    to[id] = id & (1 << round % 7) ? max(from[id], other) : min(from[id], other);
    local uint *last = from;
    from = to, to = last;
  }
  SYNC;
  put(from[BLOCK - 1 - id]);
}

KERNEL(every_width) {
  START;
  local char bytes[BLOCK * 3 + 1];
  local short shorts[BLOCK * 2];
  local float3 triples[BLOCK];
  local ulong longs[BLOCK + 70];
  local uint words[BLOCK * 5];
  bytes[3 * id] = a, bytes[3 * id + 1] = b, bytes[3 * id + 2] = c;
  shorts[2 * id] = a >> 3, shorts[2 * id + 1] = b >> 5;
  triples[id] = convert_float3((uint3)(a, b, c));
  longs[id + 70] = upsample(a, b);
  for (int i = 0; i < 5; i++) words[5 * id + i] = a * i + b;
  SYNC;
  uint other = c % (BLOCK - 1);
  put(bytes[other]), put((uchar)bytes[other + 1]), put(as_uint(vload4(0, bytes + other)));
  put(shorts[other]), put((ushort)shorts[other + 1]), put(shorts[other + 2]);
  put_float(triples[other].z), put_float(triples[other + 1].x);
  put_long(longs[other + 70] ^ longs[other + 71]);
  uint4 four = vload4(0, words + other);
  put(four.x), put(four.y), put(four.z), put(four.w), put(words[other + 256]), put(words[other + 511]);
  put(words[300 - other]), put(words[299 - other]), put(words[(int)other - 64 + 70]);
}

KERNEL(a_value_is_read_again_after_a_barrier) {
  START;
  local uint flag;
  if (id == 0) flag = 1;
  SYNC;
  put(flag);
  for (uint turn = 0; turn < 3 + uniform % 2; turn++) {
    SYNC;
    if (id == 40 * turn) flag += a;
    SYNC;
    put(flag);
  }
}

KERNEL(global_memory_is_read_again_after_a_barrier) {
  START;
  global uint *shared = out + group * BLOCK * CELLS + CELLS - 1;
  for (uint turn = 0; turn < 3; turn++) {
    put(*shared);
    barrier(CLK_GLOBAL_MEM_FENCE);
    if (id == 50 * turn) *shared += a;
    barrier(CLK_GLOBAL_MEM_FENCE);
  }
  put(*shared);
}

KERNEL(generic_pointers) {
  START;
  local uint tile[BLOCK];
  tile[id] = a, cell[9] = b;
  uint *either = c & 1 ? (uint *)&tile[id] : (uint *)&cell[9];
  *either += 5;
  put(tile[id]), put(out[item * CELLS + 9]), put(to_local(either) != 0), put(to_global(either) != 0);
  uint *maybe = c & 2 ? (uint *)&tile[id] : 0;
  put(maybe ? *maybe : 7);
}

KERNEL(collectives) {
  START;
  put(work_group_reduce_add(a)), put(work_group_scan_inclusive_max(b)), put(work_group_broadcast(c, 77));
  put(work_group_any(a % 200 == 0)), put(work_group_scan_exclusive_add(a));
}

KERNEL(asynchronous_copy) {
  START;
  local uint tile[300];
  event_t done = async_work_group_copy(tile, in + group, 300, 0);
  wait_group_events(1, &done);
  put(tile[a % 300]);
}
