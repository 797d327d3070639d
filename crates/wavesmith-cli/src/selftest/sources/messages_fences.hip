// Fences around relaxed atomics, between work-groups.
#include "messages.h"

struct Fences {
  static INLINE void publish(u32 *flag, u32 value) {
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "agent");
    store<__ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT>(flag, value);
  }
  static INLINE bool await(u32 *flag, u32 value) {
    bool has_come = false;
    for (u32 spin = 0; spin < MOST_SPINS && !has_come; spin++)
      has_come = load<__ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT>(flag) == value;
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "agent");
    return has_come;
  }
};

KERNEL(messages_fences) { exchange_between_groups<Fences>(it); }
