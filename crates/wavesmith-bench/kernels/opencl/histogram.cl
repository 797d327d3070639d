kernel void histogram(global const uchar4 *pixels, global uint *counts, int n) {
  int i = get_global_id(0);
  if (i < n * n) {
    float4 colour = convert_float4(pixels[i]);
    atomic_inc(&counts[convert_uchar_sat(dot(colour.xyz, (float3)(0.299f, 0.587f, 0.114f)))]);
  }
}
