// The full headers, and templates in the manner of a library of parallel algorithms.
// gpu: gfx942
#include <hip/hip_runtime.h>

#include <hip/hip_cooperative_groups.h>

#include <algorithm>
#include <array>
#include <functional>
#include <limits>
#include <tuple>
#include <type_traits>
#include <vector>

namespace algorithms {

template <class T, class = void> struct Traits {
  static constexpr T identity() { return std::numeric_limits<T>::lowest(); }
};

template <class T> struct Traits<T, std::enable_if_t<std::is_unsigned<T>::value>> {
  static constexpr T identity() { return 0; }
};

template <class T, unsigned SIZE, unsigned ITEMS> class BlockScan {
public:
  union Storage {
    T totals[SIZE];
    unsigned words[SIZE * sizeof(T) / 4];
  };

  __device__ explicit BlockScan(Storage &storage) : storage(storage) {}

  template <class Operation> __device__ auto operator()(std::array<T, ITEMS> &items, Operation operation) -> std::tuple<T, bool> {
    T total = fold(items, operation, std::make_index_sequence<ITEMS>{});
#pragma unroll
    for (unsigned distance = 1; distance < 32; distance *= 2) {
      T before = __shfl_up(total, distance, 32);
      if (__lane_id() % 32 >= distance) total = operation(before, total);
    }
    storage.totals[threadIdx.x] = total;
    cooperative_groups::this_thread_block().sync();
    for (unsigned last = 31; last < threadIdx.x; last += 32)
      for (T &item : items) item = operation(storage.totals[last], item);
    return std::make_tuple(total, __ballot(total != Traits<T>::identity()) != 0);
  }

private:
  template <class Operation, size_t... INDEX>
  __device__ static T fold(std::array<T, ITEMS> &items, Operation operation, std::index_sequence<INDEX...>) {
    T total = Traits<T>::identity();
    ((items[INDEX] = total = operation(total, items[INDEX])), ...);
    return total;
  }

  Storage &storage;
};

} // namespace algorithms

template <class T, class Operation> __global__ void __launch_bounds__(128) scan(T *values, unsigned *count, Operation operation) {
  using Scan = algorithms::BlockScan<T, 128, 4>;
  __shared__ typename Scan::Storage storage;
  std::array<T, 4> items;
  size_t first = (size_t(blockIdx.x) * blockDim.x + threadIdx.x) * items.size();
  for (size_t at = 0; at < items.size(); at++) items[at] = values[first + at];
  auto [total, any] = Scan(storage)(items, operation);
  for (size_t at = 0; at < items.size(); at++) values[first + at] = std::min(items[at], total);
  if (any) atomicAdd(count, 1);
}

void launch(std::vector<float> &floats, std::vector<unsigned long long> &integers, unsigned *count) {
  scan<<<dim3(floats.size() / 512), 128>>>(floats.data(), count, [] __device__(float a, float b) { return fmaxf(a, b); });
  scan<<<dim3(integers.size() / 512), 128>>>(integers.data(), count, std::plus<>());
}
