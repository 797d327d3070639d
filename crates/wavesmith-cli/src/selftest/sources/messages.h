// Two work-items of different waves take turns to send each other a message, with a flag that says whose turn it is.
// Each mailbox is used again and again, so the reader's cache holds the message before.
#include "common.h"

constexpr u32 ROUNDS = 8;
// A partner that is not running must not hang the GPU. Giving up is no failure.
constexpr u32 MOST_SPINS = 20000;

template <int Order, int Scope> INLINE u32 load(u32 *from) { return __hip_atomic_load(from, Order, Scope); }
template <int Order, int Scope> INLINE void store(u32 *to, u32 value) { __hip_atomic_store(to, value, Order, Scope); }

template <int Scope> struct ReleaseAndAcquire {
  static INLINE void publish(u32 *flag, u32 value) { store<__ATOMIC_RELEASE, Scope>(flag, value); }
  static INLINE bool await(u32 *flag, u32 value) {
    for (u32 spin = 0; spin < MOST_SPINS; spin++)
      if (load<__ATOMIC_ACQUIRE, Scope>(flag) == value)
        return true;
    return false;
  }
};

// `pair` is below ITEMS / 2, and `side` is 0 or 1. The result is the number of stale words that were read.
template <class Signal> INLINE void exchange(Item it, u32 pair, u32 side, u32 *flag) {
  // A mailbox is four words, in cache lines that are far apart.
  auto mailbox = [&](u32 owner, u32 n) { return it.work + 64 + ITEMS / 2 * (1 + 4 * owner + n) + pair; };
  // The scattered loads keep the memory busy.
  auto message = [&](u32 round, u32 n) { return it.input[mix(pair, 4 * round + n) % (INPUTS * ITEMS)] + round; };
  u32 stale = 0, received = 0;
  for (u32 round = 1; round <= ROUNDS; round++) {
    if (round % 2 == side) {
      u32 words[4];
      for (u32 n = 0; n < 4; n++)
        words[n] = message(round, n);
      for (u32 n = 0; n < 4; n++)
        *mailbox(side, n) = words[n];
      Signal::publish(flag, round);
    } else if (Signal::await(flag, round)) {
      for (u32 n = 0; n < 4; n++)
        stale += *mailbox(1 - side, n) != message(round, n);
      received++;
    } else {
      break;
    }
  }
  it.put(0, stale);
  it.count_exchanges(received);
}

// The partners are in neighbouring work-groups, which a GPU starts together.
template <class Signal> INLINE void exchange_between_groups(Item it) {
  u32 pair = blockIdx.x / 2 * GROUP_SIZE + threadIdx.x;
  exchange<Signal>(it, pair, blockIdx.x % 2, it.work + 64 + pair);
}
