#define INFINITY (__builtin_inff())
typedef long unsigned int size_t;
extern "C" __attribute__((device, const)) size_t __ockl_get_local_id(unsigned int);
extern "C" __attribute__((device, const)) size_t __ockl_get_group_id(unsigned int);
extern "C" __attribute__((device, const)) size_t __ockl_get_local_size(unsigned int);
typedef float float4 __attribute__((ext_vector_type(4)));
static inline __attribute__((device)) float4 make_float4(float x, float y, float z, float w) { return {x, y, z, w}; }

extern "C" __attribute__((global)) void __attribute__((amdgpu_flat_work_group_size(1, 64)))
matmul(float *out, float *a, float *b) {
  int group = __ockl_get_group_id(0), lane = __ockl_get_local_id(0);
  float c00 = 0, c01 = 0, c02 = 0, c03 = 0;
  float c10 = 0, c11 = 0, c12 = 0, c13 = 0;
  float c20 = 0, c21 = 0, c22 = 0, c23 = 0;
  float c30 = 0, c31 = 0, c32 = 0, c33 = 0;
  for (int k = 0; k < 64; k++) {
    float4 a0 = *(float4 *)(a + (group << 10) + 0 + (k << 2));
    float4 a1 = *(float4 *)(a + (group << 10) + 256 + (k << 2));
    float4 a2 = *(float4 *)(a + (group << 10) + 512 + (k << 2));
    float4 a3 = *(float4 *)(a + (group << 10) + 768 + (k << 2));
    float4 b0 = *(float4 *)(b + (k << 10) + 0 + (lane << 2));
    float4 b1 = *(float4 *)(b + (k << 10) + 256 + (lane << 2));
    float4 b2 = *(float4 *)(b + (k << 10) + 512 + (lane << 2));
    float4 b3 = *(float4 *)(b + (k << 10) + 768 + (lane << 2));
    c00 = c00 + a0.x * b0.x + a0.y * b1.x + a0.z * b2.x + a0.w * b3.x;
    c01 = c01 + a0.x * b0.y + a0.y * b1.y + a0.z * b2.y + a0.w * b3.y;
    c02 = c02 + a0.x * b0.z + a0.y * b1.z + a0.z * b2.z + a0.w * b3.z;
    c03 = c03 + a0.x * b0.w + a0.y * b1.w + a0.z * b2.w + a0.w * b3.w;
    c10 = c10 + a1.x * b0.x + a1.y * b1.x + a1.z * b2.x + a1.w * b3.x;
    c11 = c11 + a1.x * b0.y + a1.y * b1.y + a1.z * b2.y + a1.w * b3.y;
    c12 = c12 + a1.x * b0.z + a1.y * b1.z + a1.z * b2.z + a1.w * b3.z;
    c13 = c13 + a1.x * b0.w + a1.y * b1.w + a1.z * b2.w + a1.w * b3.w;
    c20 = c20 + a2.x * b0.x + a2.y * b1.x + a2.z * b2.x + a2.w * b3.x;
    c21 = c21 + a2.x * b0.y + a2.y * b1.y + a2.z * b2.y + a2.w * b3.y;
    c22 = c22 + a2.x * b0.z + a2.y * b1.z + a2.z * b2.z + a2.w * b3.z;
    c23 = c23 + a2.x * b0.w + a2.y * b1.w + a2.z * b2.w + a2.w * b3.w;
    c30 = c30 + a3.x * b0.x + a3.y * b1.x + a3.z * b2.x + a3.w * b3.x;
    c31 = c31 + a3.x * b0.y + a3.y * b1.y + a3.z * b2.y + a3.w * b3.y;
    c32 = c32 + a3.x * b0.z + a3.y * b1.z + a3.z * b2.z + a3.w * b3.z;
    c33 = c33 + a3.x * b0.w + a3.y * b1.w + a3.z * b2.w + a3.w * b3.w;
  }
  *(float4 *)(out + (group << 10) + 0 + (lane << 2)) = make_float4(c00, c01, c02, c03);
  *(float4 *)(out + (group << 10) + 256 + (lane << 2)) = make_float4(c10, c11, c12, c13);
  *(float4 *)(out + (group << 10) + 512 + (lane << 2)) = make_float4(c20, c21, c22, c23);
  *(float4 *)(out + (group << 10) + 768 + (lane << 2)) = make_float4(c30, c31, c32, c33);
}
