// One kernel as an autotuner makes it: an 8 by 8 tile in each work-item, with 32 steps of the sum unrolled.

#define TILE 8
#define DEPTH 32

kernel __attribute__((reqd_work_group_size(64, 1, 1))) void gemm(global const float *a, global const float *b, global float *c, int n) {
  local float left[DEPTH][64], right[DEPTH][64];
  int lane = get_local_id(0), x = lane % 8 * TILE, y = lane / 8 * TILE;
  float total[TILE][TILE] = {0};
  for (int start = 0; start < n; start += DEPTH) {
#pragma unroll
    for (int k = 0; k < DEPTH; k++) {
      left[k][lane] = a[(start + k) * n + get_group_id(1) * 64 + lane];
      right[k][lane] = b[(start + k) * n + get_group_id(0) * 64 + lane];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
    for (int k = 0; k < DEPTH; k++)
#pragma unroll
      for (int row = 0; row < TILE; row++)
#pragma unroll
        for (int column = 0; column < TILE; column++)
          total[row][column] = mad(left[k][y + row], right[k][x + column], total[row][column]);
    barrier(CLK_LOCAL_MEM_FENCE);
  }
#pragma unroll
  for (int row = 0; row < TILE; row++)
#pragma unroll
    for (int column = 0; column < TILE; column++)
      c[(get_group_id(0) * 64 + y + row) * 64 + x + column] = total[row][column];
}
