// Many loads in flight, of kinds that return at different speeds, so that a wrong wait shows.
#include "common.h"

KERNEL(loads) {
  __shared__ u32 near[GROUP_SIZE];
  near[threadIdx.x] = it.word(0);
  __syncthreads();
  u32 seed = it.word(1), far[40], hash = 0;
#pragma unroll
  for (u32 n = 0; n < 40; n++)
    far[n] = it.input[mix(seed, n) % (INPUTS * ITEMS)];
#pragma unroll
  for (u32 n = 0; n < 40; n++)
    hash = mix(hash, far[n * 7 % 40] + near[(seed + n) % GROUP_SIZE] + it.input[blockIdx.x * 1024 + n * 17]);
  it.put(0, hash);
  auto quad = reinterpret_cast<const Vector<u32, 4> *>(it.input)[hash % ITEMS];
  reinterpret_cast<Vector<u32, 4> *>(it.results + 4 * ITEMS)[it.id] = quad.wzyx + hash;
  // A load stays in flight from one round to the next. Its flat address is in LDS for some lanes.
  u32 next = it.word(2);
  for (u32 n = 0; n < 4 + seed % 4; n++) {
    const u32 *from = next & 16 ? near : it.input;
    hash = mix(hash, next);
    next = from[hash % GROUP_SIZE];
    it.put(1, hash);
  }
  it.put(2, next);
}
