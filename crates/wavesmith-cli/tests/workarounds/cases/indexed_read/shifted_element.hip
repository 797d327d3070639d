// An element of a vector in registers, at an index that all lanes share, is shifted into the upper half.
// run: --arch gfx1031 --arg u32[]=1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16 --arg u32=10
// right: 720896 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16
typedef unsigned sixteen __attribute__((ext_vector_type(16)));
extern "C" __global__ void k(sixteen *p, unsigned i) {
  p += threadIdx.x;
  sixteen all = *p;
  asm volatile("" : "+v"(all));
  p->x = all[i] << 16;
}
