// One long chain of integer arithmetic, on which the analyses of values dominate.
#define MIX(a, b, c, n) (a += b + key[n % 8], c = rotate(c ^ a, (uint)(7 + n % 13)), b += (c & a) | (~c & b) ^ c >> 3)

kernel void scramble(global uint4 *blocks, constant uint *key) {
  uint4 block = blocks[get_global_id(0)];
  uint state[4] = {block.x, block.y, block.z, block.w};
#pragma unroll
  for (int round = 0; round < 64; round++) MIX(state[round % 4], state[(round + 1) % 4], state[(round + 3) % 4], round);
  blocks[get_global_id(0)] = (uint4)(state[0], state[1], state[2], state[3]);
}
