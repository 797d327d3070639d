// Fences, barriers and clocks.
#ifndef __WAVESMITH_HIP_SYNC_H
#define __WAVESMITH_HIP_SYNC_H

#include "config.h"

__WAVESMITH_DEVICE void __threadfence_block() { __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "workgroup"); }
__WAVESMITH_DEVICE void __threadfence() { __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "agent"); }
__WAVESMITH_DEVICE void __threadfence_system() { __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, ""); }

__WAVESMITH_DEVICE void __syncthreads() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

extern "C" {
__attribute__((device)) int __ockl_wgred_add_i32(int);
__attribute__((device)) int __ockl_wgred_and_i32(int);
__attribute__((device)) int __ockl_wgred_or_i32(int);
}

__WAVESMITH_DEVICE int __syncthreads_count(int __holds) { return __ockl_wgred_add_i32(__holds != 0); }
__WAVESMITH_DEVICE int __syncthreads_and(int __holds) { return __ockl_wgred_and_i32(__holds != 0); }
__WAVESMITH_DEVICE int __syncthreads_or(int __holds) { return __ockl_wgred_or_i32(__holds != 0); }

__WAVESMITH_DEVICE long long clock64() {
  // Where both exist, the cycle counter has only 20 bits.
#if __has_builtin(__builtin_amdgcn_s_memtime)
  return __builtin_amdgcn_s_memtime();
#else
  return __builtin_readcyclecounter();
#endif
}
__WAVESMITH_DEVICE long long clock() { return clock64(); }
__WAVESMITH_DEVICE long long wall_clock64() { return __builtin_readsteadycounter(); }

#endif
