// The work-group that finishes last reads what all the others wrote, as in a reduction in one launch.
#include "common.h"

KERNEL(last_group) {
  constexpr u32 GROUPS = ITEMS / GROUP_SIZE;
  __shared__ bool is_last;
  u32 *finished = it.work + 64, *parts = it.work + 128;
  parts[it.id] = mix(it.word(0), it.word(1));
  __threadfence();
  __syncthreads();
  if (threadIdx.x == 0)
    is_last = __hip_atomic_fetch_add(finished, 1u, __ATOMIC_ACQ_REL, __HIP_MEMORY_SCOPE_AGENT) == GROUPS - 1;
  __syncthreads();
  if (!is_last)
    return;
  __threadfence();
  for (u32 group = 0; group < GROUPS; group++)
    it.results[group * GROUP_SIZE + threadIdx.x] = parts[group * GROUP_SIZE + GROUP_SIZE - 1 - threadIdx.x];
}
