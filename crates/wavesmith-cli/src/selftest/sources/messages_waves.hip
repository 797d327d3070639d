// Release and acquire between the waves of a work-group. The flag is in LDS, and the message is not.
#include "messages.h"

KERNEL(messages_waves) {
  constexpr u32 PAIRS = GROUP_SIZE / 2;
  __shared__ u32 flags[PAIRS];
  u32 own = threadIdx.x % PAIRS, side = threadIdx.x / PAIRS;
  if (side == 0)
    flags[own] = 0;
  __syncthreads();
  exchange<ReleaseAndAcquire<__HIP_MEMORY_SCOPE_WORKGROUP>>(it, blockIdx.x * PAIRS + own, side, &flags[own]);
}
