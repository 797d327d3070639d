// Password hashing as crackers write it: several kernels, each with every round unrolled.

#define MIX(a, b, c, d, x, y)           \
  v[a] += v[b] + m[x];                  \
  v[d] = rotate(v[d] ^ v[a], 16u);      \
  v[c] += v[d];                         \
  v[b] = rotate(v[b] ^ v[c], 20u);      \
  v[a] += v[b] + m[y];                  \
  v[d] = rotate(v[d] ^ v[a], 24u);      \
  v[c] += v[d];                         \
  v[b] = rotate(v[b] ^ v[c], 25u);

#define WORD(round, k) ((round) * 7 + (k) * (2 * (round) + 1) & 15)
#define ROUND(r)                                  \
  MIX(0, 4, 8, 12, WORD(r, 0), WORD(r, 1))        \
  MIX(1, 5, 9, 13, WORD(r, 2), WORD(r, 3))        \
  MIX(2, 6, 10, 14, WORD(r, 4), WORD(r, 5))       \
  MIX(3, 7, 11, 15, WORD(r, 6), WORD(r, 7))       \
  MIX(0, 5, 10, 15, WORD(r, 8), WORD(r, 9))       \
  MIX(1, 6, 11, 12, WORD(r, 10), WORD(r, 11))     \
  MIX(2, 7, 8, 13, WORD(r, 12), WORD(r, 13))      \
  MIX(3, 4, 9, 14, WORD(r, 14), WORD(r, 15))
#define ROUNDS(r) ROUND(r) ROUND(r + 1) ROUND(r + 2) ROUND(r + 3) ROUND(r + 4)

#define HASH(words)                                                                   \
  kernel void hash_##words(global const uint *candidates, global uint *digests) {     \
    uint m[16], v[16];                                                                \
    for (int k = 0; k < 16; k++) {                                                    \
      m[k] = k < words ? candidates[get_global_id(0) * 16 + k] : 0;                   \
      v[k] = 0x9e3779b9u * (k + words);                                               \
    }                                                                                 \
    ROUNDS(0) ROUNDS(5) ROUNDS(10) ROUNDS(15)                                         \
    for (int k = 0; k < 8; k++)                                                       \
      digests[get_global_id(0) * 8 + k] = v[k] ^ v[k + 8];                            \
  }

HASH(2)
HASH(4)
HASH(6)
HASH(8)
HASH(12)
HASH(16)
