// Loops that lanes leave at different times, with values that are uniform inside and not after.
#include "common.h"

KERNEL(loops) {
  u32 hash = it.word(0), steps = 0, last = 0;
  for (u32 n = it.word(1) % 27 + 1; n != 1 && steps < 40; steps++) {
    last = it.input[steps];
    n = n & 1 ? 3 * n + 1 : n / 2;
  }
  it.put(0, steps);
  it.put(1, last);
  bool found = false;
  for (u32 outer = 0; outer < it.word(2) % 6 && !found; outer++) {
    for (u32 inner = outer; inner < 9; inner++) {
      hash = mix(hash, it.word(inner));
      if (hash % 5 == 0)
        continue;
      if (hash % 7 == 0)
        break;
      if (hash % 31 == 0) {
        found = true;
        break;
      }
      it.put(2, hash);
    }
  }
  it.put(3, hash);
  it.put(4, found);
}
