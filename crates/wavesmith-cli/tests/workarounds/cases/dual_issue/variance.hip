// Each square reads a difference that was just made, and is paired with a later subtraction.
// run: --arch gfx1100
// wrong: v_dual_fmac_f32 v\d+, v\d*[13579], v\d+ :: v_dual_sub_f32 v\d+, v\d*[13579],
// gpus: gfx11
extern "C" __global__ void k(float *out, const float *values, const float *means) {
  float mean = means[threadIdx.x], sum = 0;
  asm volatile("" : "+{v26}"(mean));
#pragma unroll
  for (int at = 0; at < 24; at++) {
    float difference = values[24 * threadIdx.x + at] - mean;
    sum = __builtin_fmaf(difference, difference, sum);
  }
  out[threadIdx.x] = sum;
}
