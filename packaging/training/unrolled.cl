// One long kernel with many live values, on which scheduling and register allocation dominate.
kernel __attribute__((reqd_work_group_size(64, 1, 1))) void layer(global const float *in, global const float *weights,
                                                                 global float *out, int width, int channels) {
  local float patch[9][72];
  float sums[6][8] = {0};
  int lane = get_local_id(0), row = get_group_id(0);
  for (int channel = 0; channel < channels; channel++) {
#pragma unroll
    for (int y = 0; y < 9; y++) patch[y][lane] = in[(channel * 9 + row + y) * width + lane];
    barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
    for (int tap = 0; tap < 16; tap++)
#pragma unroll
      for (int y = 0; y < 6; y++)
#pragma unroll
        for (int filter = 0; filter < 8; filter++)
          sums[y][filter] += patch[y + tap / 4][lane + tap % 4] * weights[(channel * 16 + tap) * 8 + filter];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  uint check = lane;
#pragma unroll
  for (int at = 0; at < 48; at++) {
    check = (check << 5 | check >> 27) + (check & as_uint(sums[at / 8][at % 8])) ^ at * 0x9e3779b9u;
    out[(row * 48 + at) * width + lane] = fmax(sums[at / 8][at % 8], 0) + (check & 1);
  }
}
