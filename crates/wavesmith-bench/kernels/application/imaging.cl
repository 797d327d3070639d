// A photo editor's filters, on square images of side n.

float4 pixel(global const float4 *image, int x, int y, int n) {
  return image[clamp(y, 0, n - 1) * n + clamp(x, 0, n - 1)];
}

float luma(float4 colour) { return dot(colour.xyz, (float3)(0.2126f, 0.7152f, 0.0722f)); }

#define POSITION int i = get_global_id(0), x = i % n, y = i / n

kernel void blur(global const float4 *in, global float4 *out, constant float *weights, int n) {
  POSITION;
  float4 total = 0;
  for (int offset = -4; offset <= 4; offset++)
    total += weights[offset + 4] * pixel(in, x + offset, y, n);
  out[i] = total;
}

kernel void edges(global const float4 *in, global float2 *out, int n) {
  POSITION;
  float around[3][3];
  for (int row = 0; row < 3; row++)
    for (int column = 0; column < 3; column++)
      around[row][column] = luma(pixel(in, x + column - 1, y + row - 1, n));
  float across = around[0][2] + 2 * around[1][2] + around[2][2] - around[0][0] - 2 * around[1][0] - around[2][0];
  float down = around[2][0] + 2 * around[2][1] + around[2][2] - around[0][0] - 2 * around[0][1] - around[0][2];
  out[i] = (float2)(hypot(across, down), atan2(down, across));
}

kernel void bilateral(global const float4 *in, global float4 *out, float sigma, int n) {
  POSITION;
  float4 centre = in[i], total = 0;
  float weights = 0;
  int radius = n / 32;
  for (int dy = -radius; dy <= radius; dy++)
    for (int dx = -radius; dx <= radius; dx++) {
      float4 other = pixel(in, x + dx, y + dy, n), change = other - centre;
      float weight = exp(-(dx * dx + dy * dy + dot(change, change)) / (2 * sigma * sigma));
      total += weight * other;
      weights += weight;
    }
  out[i] = total / weights;
}

kernel void median(global const float *in, global float *out, int n) {
  POSITION;
  float window[9];
  for (int k = 0; k < 9; k++)
    window[k] = in[clamp(y + k / 3 - 1, 0, n - 1) * n + clamp(x + k % 3 - 1, 0, n - 1)];
  for (int pass = 0; pass < 5; pass++)
    for (int k = 8; k > pass; k--) {
      float low = fmin(window[k - 1], window[k]);
      window[k] = fmax(window[k - 1], window[k]);
      window[k - 1] = low;
    }
  out[i] = window[4];
}

kernel void rotate_image(global const float4 *in, global float4 *out, float angle, int n) {
  POSITION;
  float2 from = (float2)(x, y) - n / 2;
  float2 source = (float2)(cos(angle) * from.x - sin(angle) * from.y, sin(angle) * from.x + cos(angle) * from.y) + n / 2;
  float2 corner = floor(source), part = source - corner;
  int2 at = convert_int2(corner);
  float4 top = mix(pixel(in, at.x, at.y, n), pixel(in, at.x + 1, at.y, n), part.x);
  float4 bottom = mix(pixel(in, at.x, at.y + 1, n), pixel(in, at.x + 1, at.y + 1, n), part.x);
  out[i] = mix(top, bottom, part.y);
}

kernel void to_hsv(global const float4 *in, global float4 *out) {
  float4 c = in[get_global_id(0)];
  float high = fmax(c.x, fmax(c.y, c.z)), range = high - fmin(c.x, fmin(c.y, c.z)), hue = 0;
  if (range > 0)
    hue = high == c.x ? (c.y - c.z) / range : high == c.y ? 2 + (c.z - c.x) / range : 4 + (c.x - c.y) / range;
  out[get_global_id(0)] = (float4)(hue < 0 ? hue / 6 + 1 : hue / 6, high > 0 ? range / high : 0, high, c.w);
}

kernel void tone_map(global const float4 *in, global uchar4 *out, float exposure) {
  float4 colour = in[get_global_id(0)] * exposure;
  float light = luma(colour);
  out[get_global_id(0)] = convert_uchar4_sat_rte(255 * colour * powr(light / (1 + light), 1 / 2.2f) / light);
}

kernel void levels(global const float4 *in, global uint *counts) {
  local uint own[256];
  for (int bin = get_local_id(0); bin < 256; bin += get_local_size(0))
    own[bin] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_inc(&own[convert_uchar_sat(255 * luma(in[get_global_id(0)]))]);
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int bin = get_local_id(0); bin < 256; bin += get_local_size(0))
    atomic_add(&counts[bin], own[bin]);
}
