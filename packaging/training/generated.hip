// A kernel as a generator writes it: no headers, wide accesses, and index arithmetic that is spelt out.
// flags: -nogpuinc -mcumode
// rounds: 120
#define INFINITY (__builtin_inff())
typedef unsigned long size_t;
typedef float float4 __attribute__((ext_vector_type(4)));
extern "C" __attribute__((device, const)) size_t __ockl_get_local_id(unsigned);
extern "C" __attribute__((device, const)) size_t __ockl_get_group_id(unsigned);
extern "C" __attribute__((device, const)) float __ocml_fmin_f32(float, float);
extern "C" __attribute__((device, pure)) float __ocml_log2_f32(float);
extern "C" __attribute__((device, const)) float __ocml_sqrt_f32(float);
static inline __attribute__((device)) float4 make_float4(float x, float y, float z, float w) { return {x, y, z, w}; }

extern "C" __attribute__((global)) void __attribute__((amdgpu_flat_work_group_size(1, 32)))
nearest(float *out, float *points, float *centres, _Float16 *scales) {
  __attribute__((shared, aligned(16))) float shared[32];
  float least[2];
  int group = __ockl_get_group_id(0), row = __ockl_get_group_id(1), lane = __ockl_get_local_id(0);
  *(least + 0) = INFINITY;
  *(least + 1) = INFINITY;
  float4 point = *((float4 *)(points + ((group << 2) + row * 384)));
  for (int step = 0; step < 96; step++) {
    int at = (lane * 768 + (step << 3));
    bool inside = (step < 90) & ((lane + step) % 7 != 0);
    float4 one = *((float4 *)(centres + at)), other = inside ? *((float4 *)(centres + (at + 4))) : make_float4(0, 0, 0, 0);
    *(least + 0) = __ocml_fmin_f32(*(least + 0), point.x * one.x + point.y * one.y + point.z * one.z + point.w * one.w);
    float sum = point.x * other.x + point.y * other.y + point.z * other.z + point.w * other.w;
    *(least + 1) = sum < *(least + 1) ? sum : *(least + 1);
  }
  *(shared + lane) = *(least + 0) + *(least + 1) * (float)*(scales + lane / 3);
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
  if (lane == 0) {
    float total = 0;
    for (int other = 0; other < 32; other++) total = total + *(shared + other);
    *((float4 *)(out + ((group << 2) + row * 384))) = make_float4(total, 1 / total, __ocml_log2_f32(total), __ocml_sqrt_f32(total));
  }
}
