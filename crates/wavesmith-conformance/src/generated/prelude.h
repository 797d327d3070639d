// What generated kernels are made of. Every function here has one defined result, on the GPU and on the host.
typedef signed char i8;
typedef unsigned char u8;
typedef short i16;
typedef unsigned short u16;
typedef int i32;
typedef unsigned u32;
typedef long i64;
typedef unsigned long u64;
typedef _Float16 f16;
typedef float f32;
typedef double f64;

#ifdef __HIP__
#define FUNCTION static __attribute__((device))
#define KERNEL extern "C" __attribute__((global))
#define SHARED __attribute__((shared))
FUNCTION u32 local_id() { return __builtin_amdgcn_workitem_id_x(); }
FUNCTION u32 group_id() { return __builtin_amdgcn_workgroup_id_x(); }
FUNCTION void barrier() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}
#else
#define FUNCTION static
#define KERNEL extern "C"
#define SHARED static
u32 local_id();
u32 group_id();
void barrier();
#endif
#define CALLED FUNCTION __attribute__((noinline))
#define GENERIC template <class T> FUNCTION

template <class T> constexpr bool is_float = __is_floating_point(T);
template <class T> constexpr u32 width = 8 * sizeof(T);
template <u32> struct Unsigned { using Type = u64; };
template <> struct Unsigned<8> { using Type = u8; };
template <> struct Unsigned<16> { using Type = u16; };
template <> struct Unsigned<32> { using Type = u32; };
template <class T> using Bits = typename Unsigned<width<T>>::Type;
template <class T> using Pair = T __attribute__((ext_vector_type(2)));
template <class T> using Quad = T __attribute__((ext_vector_type(4)));

// The sign and payload of a NaN are not defined, so none is let through to an integer.
GENERIC T number(T value) { return value == value ? value : T(1); }
GENERIC Bits<T> bits(T value) { return __builtin_bit_cast(Bits<T>, number(value)); }
GENERIC T from_bits(u64 word) { return number(__builtin_bit_cast(T, Bits<T>(word))); }

// Any bits at all or, more often, a number of a size with which arithmetic goes somewhere.
GENERIC T from_word(u64 word) {
  if (word >> 62 == 0 || (!is_float<T> && word >> 63 == 0))
    return from_bits<T>(word);
  return is_float<T> ? T(f32(i16(word)) * 0x1p-9f) : T(i8(word));
}

template <class To, class From> FUNCTION To convert(From value) {
  if constexpr (is_float<From> && !is_float<To>) {
    f64 end = f64(1ul << (width<To> - 1)) * (__is_signed(To) ? 1 : 2);
    return value < end && value > (__is_signed(To) ? -end : -1) ? To(value) : To(7);
  } else {
    return To(value);
  }
}

GENERIC void note(u32 &trace, T value) {
  u64 all = bits(value);
  trace = (trace << 5 | trace >> 27) + u32(all) ^ u32(all >> 32);
}

GENERIC T divide(T a, T b) { return b == 0 || b == T(-1) ? a : a / b; }
GENERIC T modulo(T a, T b) { return b == 0 || b == T(-1) ? a : a % b; }
GENERIC T left(T a, u32 by) { return Bits<T>(a) << by % width<T>; }
GENERIC T right(T a, u32 by) { return a >> by % width<T>; }
GENERIC T rotate(T a, u32 by) { return left(a, by) | right(Bits<T>(a), -by); }
GENERIC T high_product(T a, T b) {
  if constexpr (width<T> == 64)
    return T((unsigned __int128)a * (unsigned __int128)b >> 64);
  else
    return T(u64(a) * u64(b) >> width<T>);
}
GENERIC T blend(T mask, T a, T b) { return (a & mask) | (b & ~mask); }
GENERIC T choose(bool first, T a, T b) { return first ? a : b; }
GENERIC T least(T a, T b) { return a < b ? a : b; }
GENERIC T most(T a, T b) { return a > b ? a : b; }
GENERIC T median(T a, T b, T c) { return most(least(a, b), least(most(a, b), c)); }
GENERIC T leading_zeros(T a) { return __builtin_clzg(Bits<T>(a), int(width<T>)); }
GENERIC T trailing_zeros(T a) { return __builtin_ctzg(Bits<T>(a), int(width<T>)); }
GENERIC T swap_bytes(T a) { return __builtin_bswap64(Bits<T>(a)) >> (64 - width<T>); }

// Adding zero hides which of two zeros was chosen.
GENERIC T minimum(T a, T b) { return __builtin_elementwise_minnum(a, b) + T(0); }
GENERIC T maximum(T a, T b) { return __builtin_elementwise_maxnum(a, b) + T(0); }
GENERIC T scaled(T a, i8 by) {
  if constexpr (width<T> == 64)
    return __builtin_ldexp(a, 9 * by);
  else
    return T(__builtin_ldexpf(a, by));
}
GENERIC T fused(T a, T b, T c) {
#ifndef __HIP__
  // The host's compiler would round to single precision on the way.
  if constexpr (width<T> == 16)
    return T(f64(a) * f64(b) + f64(c));
#endif
  return __builtin_elementwise_fma(a, b, c);
}

GENERIC Pair<T> pair(T x, T y) { return {x, y}; }
GENERIC Quad<T> quad(T x, T y, T z, T w) { return {x, y, z, w}; }
GENERIC T difference(Pair<T> both) { return both.x - both.y; }
GENERIC T difference(Quad<T> all) { return difference<T>(all.xz + all.wy); }

// Each work-item has one in private memory, one in LDS and one in global memory.
struct Cell {
  f64 of_f64;
  i64 of_i64;
  u64 of_u64;
  f32 of_f32;
  i32 of_i32;
  u32 of_u32;
  f16 of_f16;
  i16 of_i16;
  u16 of_u16;
  i8 of_i8;
  u8 of_u8;
};

#define EACH_TYPE(DO) DO(i8) DO(u8) DO(i16) DO(u16) DO(i32) DO(u32) DO(i64) DO(u64) DO(f16) DO(f32) DO(f64)

FUNCTION u64 next(u64 &state) {
  state ^= state << 13;
  state ^= state >> 7;
  return state ^= state << 17;
}

CALLED void fill(Cell *cell, u64 seed) {
#define FILL(T) cell->of_##T = from_word<T>(next(seed));
  EACH_TYPE(FILL)
}

CALLED u32 digest(const Cell *cell) {
  u32 trace = 0;
#define DIGEST(T) note(trace, cell->of_##T);
  EACH_TYPE(DIGEST)
  return trace;
}

// One word for each kind of atomic, so that the order of the work-items does not matter.
template <class T> struct Totals {
  T of_add, of_sub, of_or, of_xor, of_min, of_max;
};

struct Tally {
  Totals<u64> u64s;
  Totals<i64> i64s;
  Totals<u32> u32s;
  Totals<i32> i32s;
};

typedef u32 Function(Cell *cell, u64 seed, u32 depth);
