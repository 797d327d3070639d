// With XNACK: the first of two loads in a row overwrites its address, and a page fault may repeat both.
// run: --arch gfx90a
// wrong: global_load_dword v0, v\[0:1\], off; global_load
// gpus: gfx90a gfx94 gfx95
extern "C" __global__ void k(int *out, const int *in, const int *other) {
  int first = in[in[threadIdx.x]];
  __asm__ volatile("");
  out[threadIdx.x] = first + other[threadIdx.x];
}
