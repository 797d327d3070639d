// flags: -cl-std=CL1.2
#include "harness.h"

KERNEL(numbers) {
  START;
  if (a % 32 == 0)
    printf("%u: %d %#lx %hhd %c %.3f %g\n", item, b, upsample(b, c), (char)c, 'a' + c % 26, b / 7e3f, (double)uniform);
}

KERNEL(vectors_and_strings) {
  START;
  for (uint i = 0; id == 77 && i < 2 + a % 2; i++)
    printf("%s %v4hld %v2hhx %v3hlf\n", "text", (int4)(a, b, c, i), (uchar2)(a, b), (float3)(1, i, 0.5f));
}
