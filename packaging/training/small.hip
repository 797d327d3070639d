// A short kernel that uses the built-in header, as a library builds at run time.
// rounds: 80
template <int WIDTH, class T> __device__ T largest(T value) {
  for (int mask = 1; mask < WIDTH; mask *= 2)
    value = fmaxf(value, __shfl_xor(value, mask));
  return value;
}

extern "C" __global__ void rescale(const float2 *in, float2 *out, unsigned *clipped, int count) {
  int at = blockIdx.x * blockDim.x + threadIdx.x;
  float2 pair = at < count ? in[at] : make_float2(0, 0);
  float peak = largest<16>(logf(1 + pair.x * pair.x + pair.y * pair.y));
  if (peak > 8)
    atomicMax(clipped, at);
  out[at] = pair * (1 / peak);
}
