// Release and acquire between work-groups.
#include "messages.h"

KERNEL(messages_groups) { exchange_between_groups<ReleaseAndAcquire<__HIP_MEMORY_SCOPE_AGENT>>(it); }
