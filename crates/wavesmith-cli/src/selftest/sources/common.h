// What the kernels share. The command defines GROUP_SIZE, ITEMS, RESULTS, INPUTS and WORK_WORDS.
#include <hip/hip_runtime.h>

using u8 = unsigned char;
using u16 = unsigned short;
using u32 = unsigned;
using u64 = unsigned long long;
using i8 = signed char;
using i16 = short;
using i64 = long long;
template <class T, int N> using Vector = T __attribute__((ext_vector_type(N)));

#define INLINE __device__ inline __attribute__((always_inline))

template <class To, class From> INLINE To as(From from) { return __builtin_bit_cast(To, from); }
INLINE u32 mix(u32 hash, u32 value) { return (hash ^ value) * 0x9e3779b1u + (hash >> 15); }

// A work-item, and the memory of its copy of the grid. `results` and `work` start as zeros.
struct Item {
  const u32 *__restrict__ input;
  u32 *results, *work;
  u32 id;

  INLINE u32 word(u32 n) const { return input[(n * ITEMS + id) % (INPUTS * ITEMS)]; }
  INLINE u64 wide(u32 n) const { return u64(word(2 * n)) << 32 | word(2 * n + 1); }
  // From 1 to 2.
  INLINE float unit(u32 n) const { return as<float>(word(n) >> 9 | 0x3f800000u); }
  INLINE double wide_unit(u32 n) const { return as<double>(wide(n) >> 12 | 0x3ffull << 52); }

  INLINE void put(u32 n, u32 value) const { results[n * ITEMS + id] = value; }
  INLINE void put_float(u32 n, float value) const { put(n, as<u32>(value)); }
  // There are half as many of these.
  INLINE void put_wide(u32 n, u64 value) const { reinterpret_cast<u64 *>(results)[n * ITEMS + id] = value; }
  INLINE void put_double(u32 n, double value) const { put_wide(n, as<u64>(value)); }

  // The report adds these up, and does not compare them. The first 64 words of `work` are kept for this.
  INLINE void count_exchanges(u32 count) const { atomicAdd(work, count); }
};

// Each row of the grid is a copy of the test, with memory of its own.
#define KERNEL(name)                                                                                  \
  INLINE void body(Item it);                                                                          \
  extern "C" __global__ __launch_bounds__(GROUP_SIZE) void name(const u32 *input, u32 *memory) {      \
    u32 *own = memory + u64(blockIdx.y) * (RESULTS * ITEMS + WORK_WORDS);                             \
    body({input, own, own + RESULTS * ITEMS, blockIdx.x * GROUP_SIZE + threadIdx.x});                 \
  }                                                                                                   \
  INLINE void body(Item it)
