// C++ as HIP kernels use it: templates, lambdas, vector types, halves and operations across lanes.
#include <hip/hip_fp16.h>
#include <hip/hip_runtime.h>

template <class T, class Combine> __device__ T across_lanes(T value, Combine combine) {
  for (int distance = warpSize / 2; distance > 0; distance /= 2) value = combine(value, __shfl_xor(value, distance));
  return value;
}

template <class T, int COUNT> __global__ void __launch_bounds__(256) normalise(const T *in, T *out, float *peak, int size) {
  __shared__ float partial[8];
  float own[COUNT], squares = 0;
  for (int i = 0; i < COUNT; i++) {
    int at = (blockIdx.x * COUNT + i) * blockDim.x + threadIdx.x;
    own[i] = at < size ? static_cast<float>(in[at]) : 0;
    squares = fmaf(own[i], own[i], squares);
  }
  squares = across_lanes(squares, [](float a, float b) { return a + b; });
  if (threadIdx.x % warpSize == 0) partial[threadIdx.x / warpSize] = squares;
  __syncthreads();
  float scale = rsqrtf(partial[0] + partial[1] + partial[2] + partial[3] + 1e-6f);
  for (int i = 0; i < COUNT; i++) out[(blockIdx.x * COUNT + i) * blockDim.x + threadIdx.x] = T(own[i] * scale / (1 + expf(-own[i])));
  if (threadIdx.x == 0) atomicAdd(peak, scale);
}

template __global__ void normalise<float, 4>(const float *, float *, float *, int);
template __global__ void normalise<__half, 8>(const __half *, __half *, float *, int);

__global__ void advance(float4 *places, const float4 *speeds, float step) {
  unsigned at = blockIdx.x * blockDim.x + threadIdx.x;
  float4 place = places[at], speed = speeds[at];
  places[at] = make_float4(place.x + step * speed.x, place.y + step * speed.y, place.z + step * speed.z, place.w);
}
