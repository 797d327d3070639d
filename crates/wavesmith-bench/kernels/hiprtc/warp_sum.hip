template <class T> __device__ T warp_sum(T value) {
  for (int reach = warpSize / 2; reach > 0; reach /= 2)
    value += __shfl_down(value, reach);
  return value;
}

extern "C" __global__ void dot(const float4 *x, const float4 *y, float *result) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float4 product = x[i] * y[i];
  float total = warp_sum(product.x + product.y + product.z + product.w);
  if (threadIdx.x % warpSize == 0)
    atomicAdd(result, total);
}
