BEGIN_CHECKS
CHECK(dim3(threadIdx)) CHECK(dim3(blockIdx)) CHECK(dim3(blockDim)) CHECK(dim3(gridDim)) CHECK(dim3(u))
CHECK_AGAINST(hipThreadIdx_y + hipBlockIdx_z * hipBlockDim_x - hipGridDim_z, threadIdx.y + blockIdx.z * blockDim.x - gridDim.z)
CHECK(warpSize) CHECK(__lane_id()) CHECK(__ldg(&inputs[thread].bits[1]))

int width = 1 << thread / 64 % (warpSize == 64 ? 7 : 6);
#define SHUFFLES(value)                                                                              \
  CHECK(__shfl(value, j)) CHECK(__shfl(value, j, width))                                             \
  CHECK(__shfl_up(value, w % 70)) CHECK(__shfl_up(value, w % 5, width))                              \
  CHECK(__shfl_down(value, w % 70)) CHECK(__shfl_down(value, w % 5, width))                          \
  CHECK(__shfl_xor(value, w % 70)) CHECK(__shfl_xor(value, w % 9, width))
SHUFFLES(i) SHUFFLES(f) SHUFFLES(x) SHUFFLES(a) SHUFFLES(__ushort_as_half(u))

// Lanes that push must not collide.
int pushed = (__lane_id() * 5 + 3) % warpSize * 4;
CHECK(__hip_ds_bpermute(j & 0x7c, u)) CHECK(__hip_ds_bpermutef(j & 0x7c, f))
CHECK(__hip_ds_permute(pushed, u)) CHECK(__hip_ds_permutef(pushed, f))
CHECK(__hip_ds_swizzle(u, 0x041f)) CHECK(__hip_ds_swizzlef(f, 0x801b)) CHECK(__hip_move_dpp(i, 0x121, 15, 15, true))

Word all = ~0ull;
int agree;
CHECK(__shfl_sync(all, x, j, width)) CHECK(__shfl_up_sync(all, i, 3)) CHECK(__shfl_down_sync(all, f, 2, width))
CHECK(__shfl_xor_sync(all, a, 5))

// The same votes with every lane present, and then with only some.
for (int some = 0; some < 2; some++) {
  Stored *skipped = next + 24;
  if (!some || (c >> 5 & 1)) {
    Word mask = __activemask();
    CHECK(mask) CHECK(__ballot(i & 4)) CHECK(__ballot64(i < 0))
    CHECK(__any(w % 61 == 0)) CHECK(__all(w % 61)) CHECK(__any(0)) CHECK(__all(1))
    CHECK(__ballot_sync(mask, i & 4)) CHECK(__any_sync(mask, w % 61 == 0)) CHECK(__all_sync(mask, w % 61))
    CHECK(__lanemask_eq()) CHECK(__lanemask_lt()) CHECK(__lanemask_gt() << 1)
    // hiprtc's leaves out lane 63.
    CHECK_AGAINST(__lanemask_gt() >> 63, Word(mask >> 63 && __lane_id() < 63))
    CHECK(__match_any(u % 5)) CHECK(__match_any_sync(mask, a % 3 << 40))
    CHECK(__match_all(local / 100, &agree)) CHECK(agree) CHECK(__match_all_sync(mask, local / 100, &agree)) CHECK(agree)
  }
  next = skipped;
}

CHECK(__syncthreads_count(i & 8)) CHECK(__syncthreads_and(w % 211)) CHECK(__syncthreads_or(w % 211 == 0))

__shared__ unsigned fixed[128];
HIP_DYNAMIC_SHARED(unsigned, sized_at_launch)
fixed[local] = u, sized_at_launch[local] = v;
__threadfence_block(), __threadfence(), __threadfence_system();
__syncthreads();
CHECK(fixed[127 - local]) CHECK(sized_at_launch[(local + 65) % 128])
__syncthreads();
fixed[local] = w;
#ifdef __HIPCC_RTC__
__syncthreads();
#else
__syncwarp();
#endif
CHECK(fixed[local ^ 1])

long long start = clock64(), wall = wall_clock64();
CHECK(clock() >= start) CHECK(wall_clock64() >= wall)

// Each atomic works on a word of this thread's own, and gives the old value and leaves the new.
#define ATOMIC(name, Type, old, ...)                                                                 \
  {                                                                                                  \
    Type *cell = reinterpret_cast<Type *>(&stored[thread * each + each - 1].words);                  \
    *cell = old;                                                                                     \
    CHECK(name(cell, __VA_ARGS__)) CHECK(*cell)                                                      \
    *cell = 0;                                                                                       \
  }
#define SCOPES(name, ...) ATOMIC(name, __VA_ARGS__) ATOMIC(name##_system, __VA_ARGS__)
#define INTEGERS(name) SCOPES(name, int, i, j) SCOPES(name, unsigned, u, v) SCOPES(name, Word, a, b)
#define REALS(name) ATOMIC(name, float, f, g) ATOMIC(name, double, x, y)
INTEGERS(atomicAdd) INTEGERS(atomicSub) INTEGERS(atomicExch) INTEGERS(atomicMin) INTEGERS(atomicMax)
INTEGERS(atomicAnd) INTEGERS(atomicOr) INTEGERS(atomicXor)
ATOMIC(atomicMin, long long, a, b) ATOMIC(atomicMax, long long, a, b)
REALS(atomicExch) REALS(atomicMin) REALS(atomicMax)
ATOMIC(atomicAdd, float, modest, small) ATOMIC(atomicSub, float, modest, small)
ATOMIC(atomicAdd, double, x, y) ATOMIC(atomicSub, double, x, y)
ATOMIC(unsafeAtomicAdd, float, modest, small) ATOMIC(unsafeAtomicAdd, double, modest, small) REALS(safeAtomicAdd)
#define NUMBERS(name) ATOMIC(name, float, modest, small + 0.5f) ATOMIC(name, double, modest, small + 0.5)
NUMBERS(unsafeAtomicMin) NUMBERS(unsafeAtomicMax) NUMBERS(safeAtomicMin) NUMBERS(safeAtomicMax)
ATOMIC(atomicInc, unsigned, u % 5, v % 5) ATOMIC(atomicDec, unsigned, u % 5, v % 5)
SCOPES(atomicCAS, int, i, i ^ (j & 1), small) SCOPES(atomicCAS, Word, a, a ^ (b & 1), c)
ATOMIC(atomicCAS, float, f, j & 1 ? f : g, h) ATOMIC(atomicCAS, double, x, j & 1 ? x : y, z)

// And here every thread meets the others on one word.
__shared__ float total;
__shared__ int highest;
total = highest = 0;
__syncthreads();
atomicAdd(&total, small), atomicAddNoRet(&total, 2), atomicMax(&highest, i);
__syncthreads();
CHECK(total) CHECK(highest)

char bytes[24];
memset(bytes, i, sizeof bytes), memcpy(bytes + 3, &in.bits, w % 17);
CHECK(bytes[v % 24])
END_CHECKS
