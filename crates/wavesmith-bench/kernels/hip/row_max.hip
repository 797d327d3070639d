#define INFINITY (__builtin_inff())
typedef long unsigned int size_t;
extern "C" __attribute__((device, const)) size_t __ockl_get_local_id(unsigned int);
extern "C" __attribute__((device, const)) size_t __ockl_get_group_id(unsigned int);
extern "C" __attribute__((device, const)) size_t __ockl_get_local_size(unsigned int);

extern "C" __attribute__((global)) void __attribute__((amdgpu_flat_work_group_size(1, 64)))
row_max(float *out, float *in) {
  int group = __ockl_get_group_id(0), lane = __ockl_get_local_id(0);
  __attribute__((shared, aligned(16))) float partial[64];
  float best = -INFINITY;
  for (int step = 0; step < 16; step++) {
    float value = in[(group << 10) + (lane << 4) + step];
    best = best < value ? value : best;
  }
  partial[lane] = best;
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
  if (lane == 0) {
    float all = -INFINITY;
    for (int other = 0; other < 64; other++)
      all = all < partial[other] ? partial[other] : all;
    out[group] = all;
  }
}
