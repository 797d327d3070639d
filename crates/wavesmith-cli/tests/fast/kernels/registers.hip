// flags:
// Private variables that can stay in registers, though their addresses are taken or their loops have breaks.
#include "harness.h"

__device__ const uint &least(const uint &x, const uint &y) { return y < x ? y : x; }
__device__ const uint &most(const uint &x, const uint &y) { return x < y ? y : x; }

KERNEL(references) {
  START;
  uint low = a;
  for (uint i = 0; i < (uniform & 7) + 1; i++) {
    uint next = in[item + i] ^ b;
    low = least(low, next);
  }
  put(low);
  put(most(least(a, b), least(c, low + 5)));
  put(least(a, in[item + 1]));
  put(most(in[item + 2], 1u << 31));
  uint2 one = {a, b}, other = {c, uniform};
  put((a & 1 ? one : other).y);
}

KERNEL(breaks) {
  START;
  uint own[6], sum = 0, last;
  for (int i = 0; i < 6; i++)
    own[i] = in[item + 64 * i];
#pragma unroll
  for (int i = 0; i < 6; i++) {
    if (i >= a % 8)
      break;
    own[i] += i + 1;
  }
  for (last = 0; last < 6; last++) {
    if (own[last] % 5 == 0)
      break;
    sum += own[last];
    if (sum % 7 == 0)
      continue;
    if (sum % 11 == 0)
      break;
    sum ^= __ballot(own[last] & 1);
  }
  for (int i = 5; i >= 0 && i > int(uniform % 8) - 2; i--)
    sum = 3 * sum + own[i];
  for (int i = 0, count = min(int(b % 16) - 4, 5); i < count; i++)
    sum = 5 * sum + own[i];
  put(sum);
  put(last);
  for (int i = 0; i < 6; i += 2) {
    put(own[i]);
    if (own[i + 1] % 3 == 0)
      return;
  }
  put(1);
}

// The truth value that an earlier `if` gives is needed only by an arm that has no code.
KERNEL(truth_through_empty_arm) {
  START;
  uint own[8], count = 1;
  for (int i = 0; i < 8; i++)
    own[i] = in[item + 99 * i];
  for (long i = 0; i < 7 || (i < 9 && uniform % 3 == 1); i++, count++)
    own[i & 7] += own[(i + 1) & 7];
#pragma unroll
  for (uint i = 4; i > 0; i--) {
    if (count % 11 == 0) {
      count++;
      break;
    }
    if (own[i + 1] % 7 == 0) {
      count++;
      break;
    }
  }
  put(count);
}
