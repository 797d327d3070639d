// rocPRIM's algorithms for a work-group of 256, each with four values for a work-item.
#include <hip/hip_runtime.h>
#include <rocprim/block/block_discontinuity.hpp>
#include <rocprim/block/block_exchange.hpp>
#include <rocprim/block/block_histogram.hpp>
#include <rocprim/block/block_load_func.hpp>
#include <rocprim/block/block_reduce.hpp>
#include <rocprim/block/block_scan.hpp>
#include <rocprim/block/block_store_func.hpp>

constexpr unsigned ITEMS = 256, EACH = 4;

#define KERNEL(name, T, ...)                                          \
  extern "C" __global__ __launch_bounds__(ITEMS) void name(T *all) {  \
    T values[EACH], *own = all + blockIdx.x * ITEMS * EACH;           \
    rocprim::block_load_direct_blocked(threadIdx.x, own, values);     \
    __VA_ARGS__;                                                      \
    rocprim::block_store_direct_blocked(threadIdx.x, own, values);    \
  }

using rocprim::block_reduce_algorithm, rocprim::block_scan_algorithm;

KERNEL(sum, float, rocprim::block_reduce<float, ITEMS>().reduce(values, values[0]))
KERNEL(largest, double,
       rocprim::block_reduce<double, ITEMS, block_reduce_algorithm::raking_reduce>().reduce(values, values[0], rocprim::maximum<double>()))
KERNEL(running_sums, float, rocprim::block_scan<float, ITEMS>().inclusive_scan(values, values))
KERNEL(offsets, long,
       rocprim::block_scan<long, ITEMS, block_scan_algorithm::reduce_then_scan>().exclusive_scan(values, values, 0l))
KERNEL(transpose, short, rocprim::block_exchange<short, ITEMS, EACH>().blocked_to_striped(values, values))
KERNEL(changes, int, int flags[EACH];
       rocprim::block_discontinuity<int, ITEMS>().flag_heads(flags, values, [](int a, int b) { return a != b; });
       for (unsigned n = 0; n < EACH; n++) values[n] = flags[n])
KERNEL(count_bytes, unsigned char, __shared__ unsigned counts[256];
       rocprim::block_histogram<unsigned char, ITEMS, EACH, 256>().histogram(values, counts);
       __syncthreads(); values[0] = counts[threadIdx.x])
