// Matrix instructions that depend on each other, and whose results are used at once.
#include "common.h"

#if defined(__GFX12__)
constexpr int HALVES = 8, SUMS = 8;
#define MULTIPLY(a, b, c) __builtin_amdgcn_wmma_f32_16x16x16_f16_w32_gfx12(a, b, c)
#elif defined(__GFX11__)
constexpr int HALVES = 16, SUMS = 8;
#define MULTIPLY(a, b, c) __builtin_amdgcn_wmma_f32_16x16x16_f16_w32(a, b, c)
#else
constexpr int HALVES = 4, SUMS = 4;
#define MULTIPLY(a, b, c) __builtin_amdgcn_mfma_f32_16x16x16f16(a, b, c, 0, 0, 0)
#endif

KERNEL(matrix) {
  // gfx11 wants the same factors in both halves of a wave.
  u32 source = HALVES == 16 ? it.id & ~16u : it.id;
  Vector<float, SUMS> sums = float(it.word(0) % 8);
  for (u32 step = 0; step < 3; step++) {
    u32 first = it.input[step * ITEMS + source], second = it.input[(step + 3) * ITEMS + source];
    Vector<_Float16, HALVES> a, b;
#pragma unroll
    for (int n = 0; n < HALVES; n++) {
      a[n] = int(first >> 2 * n & 3) - 1;
      b[n] = int(second >> 2 * n & 3) - 2;
    }
    sums = MULTIPLY(a, b, sums);
    sums = MULTIPLY(b, a, sums) + 1.0f;
  }
  // The sums are small whole numbers, so rounding hides how each unit adds.
#pragma unroll
  for (int n = 0; n < SUMS; n++)
    it.put(n, int(rintf(sums[n])));
}
