#define INFINITY (__builtin_inff())
typedef long unsigned int size_t;
extern "C" __attribute__((device, const)) size_t __ockl_get_local_id(unsigned int);
extern "C" __attribute__((device, const)) size_t __ockl_get_group_id(unsigned int);
extern "C" __attribute__((device, const)) size_t __ockl_get_local_size(unsigned int);
extern "C" __attribute__((device, pure)) float __ocml_exp2_f32(float);

extern "C" __attribute__((global)) void __attribute__((amdgpu_flat_work_group_size(1, 64)))
gelu(float *out, float *in) {
  int group = __ockl_get_group_id(0), lane = __ockl_get_local_id(0);
  int at = (group << 6) + lane;
  float x = in[at];
  out[at] = x * (1 / (1.0f + __ocml_exp2_f32((x + 0.044715f * x * x * x) * -2.302208f)));
}
