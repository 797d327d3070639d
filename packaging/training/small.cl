// A short kernel, as an autotuner sends hundreds of.
// rounds: 120
kernel void smooth(global const float *restrict in, global float *restrict out, global uint *peaks, int width, float gain) {
  local float row[130];
  size_t at = get_global_id(0), lane = get_local_id(0);
  row[lane + 1] = at < width ? in[get_group_id(1) * width + at] : 0.0f;
  barrier(CLK_LOCAL_MEM_FENCE);
  float sum = 0;
  for (int tap = 0; tap < 3; tap++)
    sum += row[lane + tap] * (tap == 1 ? 0.5f : 0.25f);
  if (sum > gain)
    atomic_add(peaks, 1);
  out[at] = fmin(sum * gain, sqrt(fabs(sum)));
}
