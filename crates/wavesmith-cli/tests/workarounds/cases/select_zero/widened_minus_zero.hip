// In `y > 0 ? 0.0 : y` of a float, `>` becomes `>=` when the conversion is moved out, which gives +0 for -0.
// run: --arch gfx1100 --arg u64[1] --arg f32[]=-0.0
// right: 9223372036854775808
extern "C" __global__ void k(double *out, const float *in) {
  float y = in[threadIdx.x];
  out[threadIdx.x] = y > 0 ? 0.0 : y;
}
