// Each work-group of 256 makes 2,048 scattered keys and sorts them with rocPRIM.
#include <hip/hip_runtime.h>
#include <rocprim/block/block_radix_sort.hpp>
#include <rocprim/block/block_sort.hpp>
#include <rocprim/block/block_store_func.hpp>

constexpr unsigned ITEMS = 256, KEYS_PER_ITEM = 8;

template <typename Sort> __device__ void make_and_sort(unsigned *sorted) {
  unsigned first = blockIdx.x * ITEMS * KEYS_PER_ITEM, keys[KEYS_PER_ITEM];
  for (unsigned n = 0; n < KEYS_PER_ITEM; n++) {
    unsigned product = (first + threadIdx.x * KEYS_PER_ITEM + n) * 2654435761u;
    keys[n] = (product ^ product >> 15) * 2654435761u;
  }
  Sort().sort(keys);
  rocprim::block_store_direct_blocked(threadIdx.x, sorted + first, keys);
}

extern "C" __global__ __launch_bounds__(ITEMS) void radix(unsigned *sorted) {
  make_and_sort<rocprim::block_radix_sort<unsigned, ITEMS, KEYS_PER_ITEM>>(sorted);
}

extern "C" __global__ __launch_bounds__(ITEMS) void merge(unsigned *sorted) {
  constexpr auto algorithm = rocprim::block_sort_algorithm::merge_sort;
  make_and_sort<rocprim::block_sort<unsigned, ITEMS, KEYS_PER_ITEM, rocprim::empty_type, algorithm>>(sorted);
}
