// Kernels that between them use every resource that a code object records.
#define ID __builtin_amdgcn_workitem_id_x()

global int counter = 7;
global int *global counter_address = &counter;
constant float table[4] = {1, 2, 3, 4};

static float inner(float x, global float *p) {
  return x * p[3] + table[ID & 3];
}

static float outer(float x, global float *p) {
  p[1] = inner(x, p);
  return inner(p[2], p + 8);
}

kernel void inlined(global float *restrict out, const global float *in, float scale) {
  out[ID] = outer(in[ID] * scale, out);
}

__attribute__((reqd_work_group_size(64, 2, 1)))
kernel void tiled(global int *out, local int *extra, char tag, long4 wide) {
  local int tile[4096];
  tile[out[ID]] = extra[ID] + tag + wide.w;
  __builtin_amdgcn_s_barrier();
  out[ID] = tile[ID] + counter;
}

kernel void stack(global int *out, read_only image2d_t image, sampler_t sampler) {
  volatile int slots[300];
  for (int i = 0; i < out[0]; i++)
    slots[i] = i;
  out[ID] = slots[out[1]];
}

__attribute__((amdgpu_num_vgpr(24)))
kernel void spills(volatile global float16 *data) {
  float16 a = data[ID], b = data[ID + 1], c = data[ID + 2], d = data[ID + 3];
  data[0] = a, data[1] = b, data[2] = c, data[3] = d;
}
