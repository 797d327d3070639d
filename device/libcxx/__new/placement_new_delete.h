// Placement new lies outside namespace std, so HIP's device needs to be given it here.
#ifndef __WAVESMITH_PLACEMENT_NEW_DELETE_H
#define __WAVESMITH_PLACEMENT_NEW_DELETE_H

#include <__config>

#ifdef __HIP__
#pragma clang force_cuda_host_device begin
#endif
#include_next <__new/placement_new_delete.h>
#ifdef __HIP__
#pragma clang force_cuda_host_device end
#endif

#endif
