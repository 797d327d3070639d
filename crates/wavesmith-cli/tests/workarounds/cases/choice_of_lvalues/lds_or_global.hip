// Work-item 1 stores through the pointer to LDS, and work-item 0 through the other.
// run: --arch gfx1100 --grid 1 --block 2 --arg i32[]=0,0,0,0
// right: 7 0 1 8
extern "C" __global__ void k(int *p) {
  __shared__ int cells[2];
  auto *lds = (__attribute__((address_space(3))) int *)cells;
  unsigned id = threadIdx.x;
  lds[id] = 1;
  (id ? lds[id] : p[id]) = 7 + id;
  p[2 + id] = lds[id];
}
