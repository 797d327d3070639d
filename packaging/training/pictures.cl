// What an image editor has: macros, tables, images, short vectors, geometry, and branches that depend on the data.
#define INSIDE(x, y) ((x) >= 0 && (y) >= 0 && (x) < width && (y) < height)
enum blend { NORMAL, SCREEN, DARKEN };
constant sampler_t nearest = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
constant float to_xyz[3][3] = {{0.41f, 0.36f, 0.18f}, {0.21f, 0.72f, 0.07f}, {0.02f, 0.12f, 0.95f}};

float3 to_lab(float3 rgb) {
  float xyz[3];
  for (int row = 0; row < 3; row++) xyz[row] = cbrt(dot(rgb, (float3)(to_xyz[row][0], to_xyz[row][1], to_xyz[row][2])));
  return (float3)(116 * xyz[1] - 16, 500 * (xyz[0] - xyz[1]), 200 * (xyz[1] - xyz[2]));
}

kernel void shade(read_only image2d_t in, write_only image2d_t out, float4 light, int width, int height, int mode) {
  const int2 at = (int2)(get_global_id(0), get_global_id(1));
  if (!INSIDE(at.x, at.y)) return;
  float4 pixel = read_imagef(in, nearest, at);
  float3 lab = to_lab(pixel.xyz), normal = normalize(cross(lab, light.zyx));
  float hue = atan2(lab.z, lab.y), glow = smoothstep(0.1f, 0.9f, length(normal.xy) * fabs(sin(hue)));
  if (mode == SCREEN) pixel = 1 - (1 - pixel) * (1 - glow);
  else if (mode == DARKEN) pixel = select(pixel, light, isless(light, pixel));
  else pixel.xyz = mix(pixel.xyz, native_exp(-normal), glow - floor(glow));
  write_imagef(out, at, clamp(pixel, 0.0f, 1.0f));
}

kernel void outline(global const uchar4 *in, global ushort *out, global int *longest, int width, int height) {
  local int bins[64];
  int x = get_global_id(0), y = get_global_id(1), steps = 0;
  for (int bin = get_local_id(0); bin < 64; bin += get_local_size(0)) bins[bin] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  while (INSIDE(x, y) && steps < 500) {
    int4 sum = 0;
    for (int dy = -1; dy <= 1; dy++)
      for (int dx = -1; dx <= 1; dx++) {
        if (!INSIDE(x + dx, y + dy)) continue;
        sum += convert_int4(in[mad24(y + dy, width, x + dx)]) * (dx + 2 * dy);
      }
    if (all(abs(sum) < 8)) break;
    x += sum.x > 0 ? 1 : -1, y += min(sum.y / 3, 2), steps++;
  }
  atomic_add(&bins[clz(steps) & 63], 1);
  barrier(CLK_LOCAL_MEM_FENCE);
  out[get_global_id(0) + get_global_size(0) * get_global_id(1)] = mul_hi((uint)steps, 0x51eb851fu) + bins[steps % 64];
  atomic_max(longest, steps);
}

kernel void search(global const long *keys, global const uint *starts, global half *scores, uint count, long key) {
  uint low = starts[get_group_id(0)], high = count, stack[16], depth = 0;
  key ^= get_global_id(0) * 0x9e3779b97f4a7c15ul;
  while (low < high) {
    uint middle = low + (high - low) / 2;
    stack[depth++ & 15] = middle;
    if (keys[middle] < key) low = middle + 1;
    else high = middle;
  }
  float score = 0;
  while (depth-- > 0) score = fma(score, 0.5f, log(1.0f + stack[depth & 15]) * rsqrt((float)(key / (depth + 1))));
  vstore_half(cos(score), get_global_id(0), scores);
}
