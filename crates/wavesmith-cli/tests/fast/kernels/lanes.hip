// flags: -O3
#include "harness.h"

KERNEL(shuffles) {
  START;
  put(__shfl(a, b % warpSize)), put(__shfl(a, 3)), put(__shfl_xor(a, 5)), put(__shfl_up(a, 2, 16));
  put(__shfl_down(a, 7)), put(__shfl(uniform, b % 8)), put(__lane_id());
  put_double(__shfl_xor(a / 7.0, 1));
  uint sum = a;
  for (int step = warpSize / 2; step; step /= 2) sum += __shfl_down(sum, step);
  put(sum);
}

KERNEL(votes) {
  START;
  put_long(__ballot(a & 1)), put(__any(a % 50 == 0)), put(__all(a % 50)), put_long(__ballot(uniform & 1));
  bool odd = b & 1;
  if (a & 2) {
    put_long(__ballot(1)), put_long(__ballot(odd)), put_long(__ballot(!odd)), put(__all(a & 2));
    put(__builtin_amdgcn_readfirstlane(b));
  } else {
    put_long(__ballot(1)), put_long(__ballot(odd)), put(__builtin_amdgcn_readfirstlane(b));
  }
  put_long(__ballot(odd));
  put(__syncthreads_count(odd));
}

KERNEL(lanes_leave_a_loop_in_turn) {
  START;
  uint rounds = 0, seen = 0;
  for (uint key = a % 5;; rounds++) {
    seen += __popcll(__ballot(1));
    if (__builtin_amdgcn_readfirstlane(key) == key) break;
  }
  put(rounds), put(seen), put(__shfl_xor(rounds, 1));
}

KERNEL(after_a_return) {
  START;
  if (a % 3 == 0) return;
  put_long(__ballot(1)), put(__builtin_amdgcn_readfirstlane(id));
  put(__builtin_amdgcn_mbcnt_lo(__ballot(1), 0));
}

KERNEL(data_parallel_moves) {
  START;
  put(__builtin_amdgcn_update_dpp(b, a, 0x111, 15, 15, false)), put(__builtin_amdgcn_update_dpp(b, a, 0x103, 5, 6, true));
  put(__builtin_amdgcn_update_dpp(0u, uniform, 0x112, 15, 15, false)), put(b);
  put(__builtin_amdgcn_mov_dpp(a + b, 0x1b, 15, 15, true)), put(__builtin_amdgcn_mov_dpp(a * b, 0x140, 15, 15, true));
  put(__builtin_amdgcn_ds_swizzle(a, 0x041f)), put(__builtin_amdgcn_ds_permute(4 * (id ^ 9), a));
  put(__builtin_amdgcn_readlane(a + 1, uniform % 32)), put(__builtin_amdgcn_readlane(a, 31));
  put(__builtin_amdgcn_readlane(b, __builtin_amdgcn_readfirstlane(c) % 32));
#ifndef __GFX9__
  put(__builtin_amdgcn_permlane16(b, a, 0x01234567, 0x89abcdef, false, false));
  put(__builtin_amdgcn_permlanex16(a, a, uniform, ~uniform, false, true));
#endif
  if (c & 1) put(__builtin_amdgcn_update_dpp(b, a, 0x111, 15, 15, false));
}

// A lane's value must be there for others, though only lanes that do not need their own go on to use the result.
KERNEL(a_result_that_few_lanes_use) {
  START;
  uint other = __shfl_xor(a * b + 1, 1), first = __builtin_amdgcn_readfirstlane(a ^ c);
  unsigned long votes = __ballot(b > c);
  if (id & 1) put(other), put(first), put_long(votes);
}
