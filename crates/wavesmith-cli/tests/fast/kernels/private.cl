// flags: -cl-std=CL1.2
#include "harness.h"

KERNEL(a_small_array_with_computed_indices) {
  START;
  uint t[4] = {1, a, 3, uniform};
  t[b % 4] += c, t[uniform % 4] ^= a;
  put(t[c % 4]), put(t[0]), put(t[3]);
}

KERNEL(a_large_array) {
  START;
  uint t[1100];
  for (uint i = 0; i < 20 + b % 4; i++) t[i] = a * i, t[1099 - i] = b + i;
  put(t[c % 20]), put(t[1099 - c % 20]), put(t[1090]), put(t[uniform % 20]), put(t[(int)(c % 8) - 8 + 1095]);
}

KERNEL(insertion_sort) {
  START;
  short t[9];
  for (int i = 0; i < 9; i++) {
    int at = i;
    short key = in[item + 300 * i];
    for (; at > 0 && t[at - 1] > key; at--) t[at] = t[at - 1];
    t[at] = key;
  }
  for (int i = 0; i < 9; i++) put(t[i]);
}

KERNEL(unions) {
  START;
  union { ulong whole[2]; uint words[4]; short shorts[8]; uchar bytes[16]; float4 floats; } u, v;
  u.whole[0] = upsample(a, b), u.whole[1] = c;
  u.bytes[5] = 7, u.shorts[5] = a;
  v = u;
  if (a & 1) u.shorts[1] = -1;
  put(u.words[0]), put(u.words[1]), put_long(u.whole[1]), put(u.shorts[3]), put(as_uint(u.floats.z));
  v.bytes[b % 16] = c;
  put(v.words[c % 4]), put(v.shorts[a % 8]), put_long(v.whole[0]);
}

typedef struct { char tag; double weight; ushort3 place; } Record;
static Record heavier(Record x, Record y) { return x.weight > y.weight ? x : y; }

KERNEL(structures) {
  START;
  Record all[5] = {0};
  for (int i = 0; i < 4; i++) all[(i + a) % 5] = (Record){b >> i, c >> i ^ a, (ushort3)(a, i, b)};
  Record best = heavier(all[b % 5], all[2]);
  put(best.tag), put_double(best.weight), put(best.place.y), put(best.place.z);
}

KERNEL(a_pointer_to_one_of_two) {
  START;
  uint x[3] = {a, b, c}, y[3] = {4, 5, 6}, single = 9;
  uint *p = a & 1 ? x : y, *q = b & 1 ? &single : p + 1;
  for (uint *end = p + 3; p != end; p++) *p += *q;
  put(x[0]), put(x[2]), put(y[1]), put(y[2]), put(single), put(p - 3 == x);
}

KERNEL(elements_of_vectors) {
  START;
  uint8 v = vload8(item, in);
  char16 bytes = as_char16(v.lo);
  v[a % 8] = b, bytes[b % 16] = c;
  put(v[c % 8]), put(v[uniform % 8]), put(v.s7), put(bytes[a % 16]), put(as_uint4(bytes).z);
}

constant ushort PRIMES[] = {2, 3, 5, 7, 11, 13, 17, 19};

KERNEL(tables) {
  START;
  const uint own[] = {9, 8, 7, 6, 5, 4, 3, 2, 1, 0, 11, 12};
  put(PRIMES[a % 8]), put(PRIMES[uniform % 8]), put(PRIMES[5]), put(own[b % 12]), put("wavesmith"[c % 10]);
}
