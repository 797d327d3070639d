// Branches that part the lanes of a wave, that no lane takes, and that all take.
#include "common.h"

KERNEL(branches) {
  u32 a = it.word(0), b = it.word(1), value = 1;
  if (a & 1) {
    it.put(0, b);
    if (b & 2)
      value = it.word(2);
    else if (blockIdx.x & 1)
      it.put(1, value = it.input[blockIdx.x]);
  } else if (a % 3 == 0 || it.word(3) > b) {
    it.put(2, value = a * b);
  }
  if (it.id % 97 == 0)
    it.put(3, value += it.word(4));
  switch (b >> 8 & 7) {
  case 0:
    it.put(4, value);
    [[fallthrough]];
  case 3:
    value ^= it.word(5);
    break;
  case 5:
    return;
  case 6:
    value = a / (b | 1);
    break;
  }
  it.put(5, value);
}
