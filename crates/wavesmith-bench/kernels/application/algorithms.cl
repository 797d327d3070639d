// Scans, sorts, searches and level-2 linear algebra, as a library builds them: once for each type.

#define LANE get_local_id(0)
#define SYNC barrier(CLK_LOCAL_MEM_FENCE)

#define KERNELS(T)                                                                       \
  kernel void scan_##T(global const T *in, global T *out) {                              \
    local T sums[64];                                                                    \
    sums[LANE] = in[get_global_id(0)];                                                   \
    for (uint reach = 1; reach < get_local_size(0); reach *= 2) {                        \
      SYNC;                                                                              \
      T before = LANE >= reach ? sums[LANE - reach] : 0;                                 \
      SYNC;                                                                              \
      sums[LANE] += before;                                                              \
    }                                                                                    \
    out[get_global_id(0)] = sums[LANE];                                                  \
  }                                                                                      \
                                                                                         \
  kernel void sort_##T(global T *data) {                                                 \
    local T keys[64];                                                                    \
    keys[LANE] = data[get_global_id(0)];                                                 \
    for (uint run = 2; run <= get_local_size(0); run *= 2)                               \
      for (uint reach = run / 2; reach > 0; reach /= 2) {                                \
        SYNC;                                                                            \
        T own = keys[LANE], other = keys[LANE ^ reach];                                  \
        SYNC;                                                                            \
        keys[LANE] = !(LANE & run) == !(LANE & reach) ? min(own, other) : max(own, other); \
      }                                                                                  \
    data[get_global_id(0)] = keys[LANE];                                                 \
  }                                                                                      \
                                                                                         \
  kernel void search_##T(global const T *sorted, global const T *wanted, global int *places, int n) { \
    int low = 0, high = n;                                                               \
    while (low < high) {                                                                 \
      int middle = hadd(low, high);                                                      \
      if (sorted[middle] < wanted[get_global_id(0)])                                     \
        low = middle + 1;                                                                \
      else                                                                               \
        high = middle;                                                                   \
    }                                                                                    \
    places[get_global_id(0)] = low;                                                      \
  }                                                                                      \
                                                                                         \
  kernel void gemv_##T(global const T *matrix, global const T *x, global T *y, int n) {  \
    T##4 total = 0;                                                                      \
    for (int k = 0; k < n / 4; k++)                                                      \
      total += vload4(k, matrix + get_global_id(0) * n) * vload4(k, x);                  \
    y[get_global_id(0)] = total.x + total.y + total.z + total.w;                         \
  }

KERNELS(int)
KERNELS(ulong)
KERNELS(float)
KERNELS(double)
