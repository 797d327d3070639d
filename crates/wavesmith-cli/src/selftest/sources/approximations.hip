// The instructions that hardware approximates. They have a unit of their own, so each result is used at once.
#include "common.h"

KERNEL(approximations) {
  float x = it.unit(0), y = it.unit(1) * 100 + 2;
  it.put_float(0, __builtin_amdgcn_rcpf(x) + x);
  it.put_float(1, __builtin_amdgcn_rsqf(y) * y);
  it.put_float(2, __builtin_amdgcn_sqrtf(y) + x);
  it.put_float(3, __builtin_amdgcn_exp2f(x) * x);
  it.put_float(4, __builtin_amdgcn_logf(y) + x);
  it.put_float(5, __builtin_amdgcn_rcpf(__builtin_amdgcn_sqrtf(__builtin_amdgcn_exp2f(x))));
}
