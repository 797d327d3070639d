// A program of the usual kind, with a small kernel behind the host's headers.
#include <hip/hip_runtime.h>

#include <algorithm>
#include <chrono>
#include <iostream>
#include <numeric>
#include <random>
#include <vector>

constexpr int TILE = 16;

__global__ void transpose(const float *in, float *out, int size) {
  __shared__ float tile[TILE][TILE + 1];
  int x = blockIdx.x * TILE + threadIdx.x, y = blockIdx.y * TILE + threadIdx.y;
  if (x < size && y < size) tile[threadIdx.y][threadIdx.x] = sqrtf(in[y * size + x]);
  __syncthreads();
  x = blockIdx.y * TILE + threadIdx.x, y = blockIdx.x * TILE + threadIdx.y;
  if (x < size && y < size) out[y * size + x] = tile[threadIdx.x][threadIdx.y];
}

int main() {
  const int size = 256, bytes = size * size * sizeof(float);
  std::vector<float> values(size * size);
  std::mt19937 random(1);
  std::generate(values.begin(), values.end(), [&] { return std::uniform_real_distribution<float>()(random); });
  float *in, *out;
  if (hipMalloc(&in, bytes) || hipMalloc(&out, bytes) || hipMemcpy(in, values.data(), bytes, hipMemcpyDefault)) return 1;
  auto start = std::chrono::steady_clock::now();
  transpose<<<dim3(size / TILE, size / TILE), dim3(TILE, TILE)>>>(in, out, size);
  if (hipMemcpy(values.data(), out, bytes, hipMemcpyDefault)) return 1;
  std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
  std::cout << std::accumulate(values.begin(), values.end(), 0.0) << " in " << time.count() << " s\n";
}
