extern "C" __global__ void softmax(const float *x, float *y) {
  __shared__ float partial[64];
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float weight = expf(tanhf(x[i]));
  partial[threadIdx.x] = weight;
  for (unsigned reach = blockDim.x / 2; reach > 0; reach /= 2) {
    __syncthreads();
    if (threadIdx.x < reach)
      partial[threadIdx.x] += partial[threadIdx.x + reach];
  }
  __syncthreads();
  y[i] = weight / partial[0];
}
