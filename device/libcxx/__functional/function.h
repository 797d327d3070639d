// This exception class is on both of HIP's sides, so its what() cannot claim to override the host's.
#pragma once
#pragma push_macro("override")
#define override
#include_next <__functional/function.h>
#pragma pop_macro("override")
