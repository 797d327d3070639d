// Operations across lanes, on values that were only just written.
#include "common.h"

KERNEL(lanes) {
  u32 a = it.word(0), b = it.word(1), sum = a;
  for (int distance = 1; distance < warpSize; distance *= 2)
    sum += __shfl_xor(sum, distance);
  it.put(0, sum);
  it.put(1, __shfl(a * b, b % warpSize) + __shfl_up(a, 3));
  it.put(2, __builtin_amdgcn_readfirstlane(a + b) + __builtin_amdgcn_readlane(a ^ b, blockIdx.x));
  // DPP's row_shr:1, then its quad_perm:[3,2,1,0].
  u32 shifted = __builtin_amdgcn_update_dpp(b, a + 1, 0x111, 15, 15, false);
  it.put(3, __builtin_amdgcn_update_dpp(0u, shifted * 3, 0x1b, 15, 15, true));
  // Swaps neighbours.
  it.put(4, __builtin_amdgcn_ds_swizzle(a - b, 0x041f));
  it.put(5, __any(a % 64 == 0) + 2 * __all(b % 64 != 0));
  it.put_wide(4, __ballot(a < b));
  if (a & 4) {
    it.put(6, __builtin_amdgcn_readfirstlane(b));
    it.put(7, __popcll(__ballot(b & 1)));
  }
}
