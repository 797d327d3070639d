// Atomics on LDS and global memory, whose final values do not depend on their order.
#include "common.h"

KERNEL(atomics) {
  __shared__ u32 counts[16];
  __shared__ float total;
  u32 a = it.word(0), b = it.word(1), *bins = it.results;
  if (threadIdx.x < 16)
    counts[threadIdx.x] = 0;
  if (threadIdx.x == 0)
    total = 0;
  __syncthreads();
  atomicAdd(&counts[a % 8], b);
  atomicMax(&counts[8 + a % 8], b >> a % 16);
  // Sums of small whole numbers are exact.
  atomicAdd(&total, float(a % 16));
  atomicAdd(&bins[0], a);
  atomicAdd(&bins[1], 3u);
  atomicXor(&bins[16 + a % 16], b);
  atomicOr(&bins[32 + b % 16], 1u << a % 32);
  atomicMin(reinterpret_cast<int *>(&bins[48 + a % 16]), int(b));
  atomicAdd(reinterpret_cast<u64 *>(&bins[64]) + a % 8, it.wide(1));
  atomicAdd(reinterpret_cast<float *>(&bins[128 + it.id % 512]), float(b % 16));
  u32 *cell = &bins[1024 + it.id % 512];
  for (u32 guess = 0, found; (found = atomicCAS(cell, guess, guess + a)) != guess;)
    guess = found;
  // Each ticket is drawn once.
  atomicAdd(&it.results[ITEMS + atomicAdd(&bins[2], 1u) % ITEMS], 1u);
  __syncthreads();
  it.put(2, counts[threadIdx.x % 16]);
  it.put_float(3, total);
}
