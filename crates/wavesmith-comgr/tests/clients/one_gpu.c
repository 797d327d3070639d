// Stands in for libamdhip64.so. hiprtc's link API asks the HIP runtime which GPU there is, and tests have
// none.
#include <stdlib.h>
#include <string.h>

// Where hipDeviceProp_t has gcnArchName, in ROCm 6.
enum { ARCHITECTURE_OFFSET = 1160 };

int hipGetDevice(int *device) { return *device = 0; }

int hipGetDevicePropertiesR0600(char *properties, int device) {
  strcpy(properties + ARCHITECTURE_OFFSET, getenv("GPU"));
  return device;
}
