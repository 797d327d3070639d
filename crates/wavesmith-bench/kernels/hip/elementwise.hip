#define INFINITY (__builtin_inff())
typedef long unsigned int size_t;
extern "C" __attribute__((device, const)) size_t __ockl_get_local_id(unsigned int);
extern "C" __attribute__((device, const)) size_t __ockl_get_group_id(unsigned int);
extern "C" __attribute__((device, const)) size_t __ockl_get_local_size(unsigned int);
typedef float float4 __attribute__((ext_vector_type(4)));
static inline __attribute__((device)) float4 make_float4(float x, float y, float z, float w) { return {x, y, z, w}; }

extern "C" __attribute__((global)) void __attribute__((amdgpu_flat_work_group_size(1, 64)))
add_relu(float *out, float *a, float *b) {
  int group = __ockl_get_group_id(0), lane = __ockl_get_local_id(0);
  int at = (group << 8) + (lane << 2);
  float4 left = *(float4 *)(a + at), right = *(float4 *)(b + at);
  float s0 = left.x + right.x, s1 = left.y + right.y, s2 = left.z + right.z, s3 = left.w + right.w;
  *(float4 *)(out + at) = make_float4(0.0f < s0 ? s0 : 0.0f, 0.0f < s1 ? s1 : 0.0f, 0.0f < s2 ? s2 : 0.0f, 0.0f < s3 ? s3 : 0.0f);
}
