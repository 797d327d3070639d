// The calls that SYCL compilers insert for Intel's profilers. No profiler listens on an AMD GPU, so
// they do nothing, and the optimiser removes them.
#include "../export.h"

#define HOOK(name, ...)                                                                              \
  void __itt_offload_##name(__VA_ARGS__) {}                                                          \
  void __itt_offload_##name##_stub(__VA_ARGS__) {}
#define WRAPPED_HOOK(name, ...)                                                                      \
  HOOK(name, __VA_ARGS__)                                                                            \
  void __itt_offload_##name##_wrapper(void) {}

WRAPPED_HOOK(wi_start, size_t *, size_t, uint32_t)
WRAPPED_HOOK(wi_finish, size_t *, size_t)
WRAPPED_HOOK(wi_resume, size_t *, size_t)
WRAPPED_HOOK(wg_barrier, uintptr_t)
HOOK(wg_local_range, void *, size_t)
HOOK(sync_acquired, uintptr_t)
HOOK(sync_releasing, uintptr_t)
HOOK(atomic_op_start, void *, int, int)
HOOK(atomic_op_finish, void *, int, int)
