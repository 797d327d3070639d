// Arrays with each lane's own indices: a small one, and two that need scratch memory.
#include "common.h"

KERNEL(private_arrays) {
  u32 small[4], large[80], hash = it.word(0);
  u8 bytes[50];
  for (u32 n = 0; n < 4; n++)
    small[n] = it.word(n);
  for (u32 n = 0; n < 80; n++)
    large[n] = hash + n * n;
  for (u32 n = 0; n < 50; n++)
    bytes[n] = hash >> n % 24;
  for (u32 n = 0; n < 12; n++) {
    hash = mix(hash, large[hash % 80] + small[hash >> 8 & 3] + bytes[(hash >> 16) % 50]);
    large[(hash >> 4) % 80] = hash;
    small[hash >> 30] += n;
    bytes[hash % 50] ^= n;
    it.put(n, hash);
  }
}
