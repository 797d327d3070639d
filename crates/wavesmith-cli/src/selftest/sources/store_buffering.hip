// Two work-groups each store, and then load what the other stores. With seq_cst, they cannot both miss it.
#include "messages.h"

KERNEL(store_buffering) {
  constexpr int SCOPE = __HIP_MEMORY_SCOPE_AGENT;
  u32 pair = blockIdx.x / 2 * GROUP_SIZE + threadIdx.x, side = blockIdx.x % 2;
  auto cell = [&](u32 n) { return it.work + 64 + ITEMS / 2 * n + pair; };
  // The two start together if they can.
  atomicAdd(cell(2), 1u);
  bool has_met = false;
  for (u32 spin = 0; spin < MOST_SPINS && !has_met; spin++)
    has_met = load<__ATOMIC_RELAXED, SCOPE>(cell(2)) == 2;
  // In the emulator, a plain store could linger in the host's own store buffer.
  __hip_atomic_exchange(cell(side), 1u, __ATOMIC_SEQ_CST, SCOPE);
  u32 has_missed = load<__ATOMIC_SEQ_CST, SCOPE>(cell(1 - side)) == 0;
  it.put(0, atomicAdd(cell(3), has_missed) + has_missed == 2);
  it.count_exchanges(has_met);
}
