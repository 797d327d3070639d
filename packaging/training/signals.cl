// Several kernels of the usual kinds: loops, LDS, atomics, vectors, private arrays and the maths library.
typedef struct {
  float4 weights;
  int first, count;
} Filter;

static float window(int at, int size) { return 0.54f - 0.46f * cospi(2.0f * at / (size - 1)); }

kernel void convolve(global const float *restrict in, global float *restrict out, constant Filter *filters, int size) {
  int at = get_global_id(0);
  Filter filter = filters[get_global_id(1)];
  float4 sum = 0;
  for (int tap = filter.first; tap < filter.first + filter.count; tap++)
    sum = mad(vload4(0, in + clamp(at + tap, 0, size - 4)), filter.weights * window(tap, filter.count), sum);
  if (at < size) out[get_global_id(1) * size + at] = sum.x + sum.y + sum.z + sum.w;
}

kernel __attribute__((reqd_work_group_size(128, 1, 1))) void butterflies(global float2 *values) {
  local float2 stage[256];
  uint lane = get_local_id(0), first = 256 * get_group_id(0);
  stage[lane] = values[first + lane], stage[lane + 128] = values[first + lane + 128];
  for (uint span = 128; span > 0; span >>= 1) {
    barrier(CLK_LOCAL_MEM_FENCE);
    uint low = lane / span * 2 * span + lane % span;
    float cosine, sine = sincos(-M_PI_F * (lane % span) / span, &cosine);
    float2 a = stage[low], difference = a - stage[low + span];
    stage[low] = a + stage[low + span];
    stage[low + span] = (float2)(difference.x * cosine - difference.y * sine, difference.x * sine + difference.y * cosine);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  values[first + lane] = stage[lane], values[first + lane + 128] = stage[lane + 128];
}

kernel void median(global const uchar *in, global uchar *out, global uint *counts, int size) {
  uchar near[9];
  int at = get_global_id(0);
  for (int i = 0; i < 9; i++) near[i] = in[(at + i + size - 4) % size];
  for (int i = 1; i < 9; i++)
    for (int j = i; j > 0 && near[j] < near[j - 1]; j--) {
      uchar moved = near[j];
      near[j] = near[j - 1], near[j - 1] = moved;
    }
  out[at] = convert_uchar_sat(near[4] * 1.1f);
  atomic_inc(counts + near[4] / 16);
}

kernel void levels(global double *values, global ulong *seeds, double floor, int kind) {
  size_t at = get_global_id(0);
  ulong seed = seeds[at];
  double value = fmax(values[at], floor);
  do seed = rotate(seed * 6364136223846793005ul + 1, 29ul) ^ seed >> 31;
  while (popcount(seed) > 40);
  switch (kind) {
  case 0: value = 20 * log10(value); break;
  case 1: value = sqrt(value) / (1 + value); break;
  default: value = pow((float)value, 0.3f) + exp(-(float)(seed % 1000)) + tanh((float)value);
  }
  values[at] = value, seeds[at] = seed;
}
