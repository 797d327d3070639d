// LDS of each width, between barriers: a transpose, a prefix sum and a reversal.
#include "common.h"

KERNEL(lds) {
  __shared__ u32 tile[16][GROUP_SIZE / 16 + 1], sums[GROUP_SIZE];
  __shared__ Vector<u32, 4> quads[GROUP_SIZE];
  __shared__ u8 bytes[GROUP_SIZE];
  u32 own = threadIdx.x, opposite = GROUP_SIZE - 1 - own;
  tile[own % 16][own / 16] = it.word(0);
  sums[own] = it.word(1);
  quads[own] = {it.word(2), it.word(3), it.word(4), it.word(5)};
  bytes[own] = it.word(6);
  __syncthreads();
  it.put(0, tile[own / (GROUP_SIZE / 16)][own % (GROUP_SIZE / 16)]);
  Vector<u32, 4> quad = quads[opposite];
  it.put(1, mix(mix(quad.x, quad.y), mix(quad.z, quad.w)));
  it.put(2, i8(bytes[opposite]));
  for (u32 step = 1; step < GROUP_SIZE; step *= 2) {
    u32 before = own >= step ? sums[own - step] : 0;
    __syncthreads();
    sums[own] += before;
    __syncthreads();
  }
  it.put(3, sums[opposite]);
}
