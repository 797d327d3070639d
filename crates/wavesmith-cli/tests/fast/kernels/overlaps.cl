// flags: -fno-strict-aliasing
#include "harness.h"

// None of these accesses may be merged, forwarded or moved past another that could be to the same place.

KERNEL(two_indices) {
  START;
  global uint *t = cell + 32, *p = t + a % 3, *q = t + b % 3;
  p[0] = 1, q[0] = 2, p[1] = 3, q[1] += 4;
  put(p[0]);
  q[1] = c;
  put(p[1]), put(p[2]), put(q[0]);
}

KERNEL(other_widths) {
  START;
  global uint *t = cell + 32;
  t[0] = a, t[1] = b, t[2] = c;
  ((global uchar *)t)[5] = 0x80, ((global short *)t)[4] = -2;
  put(t[1]), put(((global char *)t)[5]), put(((global ushort *)t)[1]), put_long(*(global ulong *)t), put(t[2]);
  put(as_uint(vload4(0, (global uchar *)t + 3)));
}

KERNEL(a_loop_that_feeds_itself) {
  START;
  global uint *t = cell + 32, *from = t + a % 2;
  t[0] = b, t[1] = c;
  for (int i = 0; i < 6; i++) t[i + 1] = from[i] * 3 + 1;
  for (uint i = 0; i < b % 5; i++) t[i] += *from;
}

KERNEL(a_store_in_one_arm) {
  START;
  global uint *t = cell + 32;
  t[0] = a;
  if (b & 1) t[c & 1] = 5;
  put(t[0]);
  if (uniform & 1) t[0]++; else t[1]--;
  put(t[0]), put(t[1]);
}

KERNEL(a_uniform_address_that_is_written) {
  START;
  if (id) return;
  global uint *t = out + group * BLOCK * CELLS + 32;
  for (uint i = 0; i < 3 + uniform % 2; i++) t[(i + 1) % 4] = t[i % 4] + a;
  put(t[uniform % 4]);
}

KERNEL(offsets_that_wrap_or_are_negative) {
  START;
  global const uint *middle = in + 2048;
  int back = -(int)(a % 1000);
  uint huge = ~0u - b % 8;
  put(middle[back]), put(middle[back - 1]), put(middle[huge + 8]), put(middle[huge + 9]), put(middle[(char)c]);
  put(middle[(uchar)(c + 1)]), put(middle[(uchar)(c + 2)]), put(middle[(int)id - 1]), put(middle[-(int)(uniform % 9) - 1]);
  put((middle - 0x100000000)[0x100000000 + id]), put((middle - 0x40000000)[0x40000000u + id]);
  for (uchar i = 253 + a % 2; i != 3; i++) put(middle[i]);
}

KERNEL(a_guarded_load_stays_guarded) {
  START;
  uint far = a | 1 << 28, sum = 0;
  put(far < 4096 ? in[far] : 1), put(uniform == 7 ? in[uniform << 20] : 2);
  for (uint i = 0; i < far >> 28 >> 4; i++) sum += in[1 << 28];
  put(sum);
}
