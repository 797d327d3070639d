// flags: -O3
#include "harness.h"

#define VECTOR(of, count) of __attribute__((ext_vector_type(count)))
// Small whole numbers, which both halves of a wave32 have alike.
#define FILL(vector, from)                                                                                             \
  for (int i = 0; i < vec_step(vector); i++) vector[i] = (int)in[(from) + id % 16 * 32 + i] >> 28

// The product is added in a loop, then again in an arm, and the sum before that must survive.
#define PRODUCT(name, In, Sum, ...)                                                                                    \
  KERNEL(name) {                                                                                                       \
    START;                                                                                                             \
    In x, y;                                                                                                           \
    Sum sum = 0;                                                                                                       \
    for (uint k = 0; k < 2 + uniform % 2; k++) {                                                                       \
      FILL(x, 512 * k); FILL(y, 2048 + 512 * k);                                                                       \
      sum = __builtin_amdgcn_##__VA_ARGS__;                                                                            \
    }                                                                                                                  \
    Sum before = sum;                                                                                                  \
    if (group) sum = __builtin_amdgcn_##__VA_ARGS__;                                                                   \
    for (int i = 0; i < vec_step(sum); i++) put_float(sum[i]), put_float(before[i]);                                   \
  }

#if defined __GFX9__
PRODUCT(halves, half4, float4, mfma_f32_16x16x16f16(x, y, sum, 0, 0, 0))
PRODUCT(large, half4, float16, mfma_f32_32x32x8f16(x, y, sum, 0, 0, 0))
PRODUCT(broadcast, float2, float16, mfma_f32_16x16x1f32(x.x, y.y, sum, 1, 1, 2))
PRODUCT(small, float2, float4, mfma_f32_4x4x1f32(x.x, 2, sum, 0, 0, 0))
PRODUCT(doubles, double2, double4, mfma_f64_16x16x4f64(x.x, y.y, sum, 0, 0, 0))
PRODUCT(bytes, char4, int4, mfma_i32_4x4x4i8(as_int(x), as_int(y), sum, 0, 0, 0))
PRODUCT(chained, half4, float4, mfma_f32_16x16x16f16(convert_half4(__builtin_amdgcn_mfma_f32_4x4x4f16(x, y, (float4)0, 0, 0, 0)), y, sum, 0, 0, 0))
#elif defined __GFX11__
PRODUCT(halves, half16, float8, wmma_f32_16x16x16_f16_w32(x, y, sum))
PRODUCT(square, half16, float8, wmma_f32_16x16x16_f16_w32(x, x, sum))
PRODUCT(bytes, char16, int8, wmma_i32_16x16x16_iu8_w32(true, as_int4(x), false, as_int4(y), sum, true))
#elif defined __GFX12__
PRODUCT(halves, half8, float8, wmma_f32_16x16x16_f16_w32_gfx12(x, y, sum))
PRODUCT(chained, half8, half8, wmma_f16_16x16x16_f16_w32_gfx12(__builtin_amdgcn_wmma_f16_16x16x16_f16_w32_gfx12(x, y, (half8)0), y, sum))
PRODUCT(bytes, char8, int8, wmma_i32_16x16x16_iu8_w32_gfx12(true, as_int2(x), false, as_int2(y), sum, true))
#endif

KERNEL(dot_products) {
  START;
  put(__builtin_amdgcn_udot4(a, b, c, false)), put(__builtin_amdgcn_udot4(a, uniform, ~0u - c % 99999, true));
  put(__builtin_amdgcn_udot8(a, 0x12345678, uniform, false));
  put_float(__builtin_amdgcn_fdot2(as_half2(a), as_half2(b), 1, false));
}
