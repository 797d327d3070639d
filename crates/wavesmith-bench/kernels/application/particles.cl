// One step of a molecular simulation of n particles. A position's w is the charge.

float3 nearest_image(float3 offset, float box) { return offset - box * rint(offset / box); }

uint next_random(uint *state) {
  *state = *state * 747796405u + 2891336453u;
  uint word = ((*state >> ((*state >> 28) + 4)) ^ *state) * 277803737u;
  return word >> 22 ^ word;
}

float gaussian(uint *state) {
  float radius = sqrt(-2 * log((next_random(state) + 1.0f) * 0x1p-32f));
  return radius * cospi(next_random(state) * 0x1p-31f);
}

kernel void pair_forces(global const float4 *position, global float4 *force, float box, int n) {
  local float4 tile[64];
  float4 own = position[get_global_id(0)], total = 0;
  for (int start = 0; start < n; start += get_local_size(0)) {
    tile[get_local_id(0)] = position[start + get_local_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < get_local_size(0); k++) {
      float3 offset = nearest_image(own.xyz - tile[k].xyz, box);
      float square = dot(offset, offset);
      if (square > 1e-4f && square < box * box / 4) {
        float inverse = rsqrt(square), sixth = pown(inverse, 6);
        float coulomb = own.w * tile[k].w * erfc(square * inverse) * inverse;
        total.xyz += offset * (24 * sixth * (2 * sixth - 1) + coulomb) / square;
        total.w += 4 * sixth * (sixth - 1) + coulomb;
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  force[get_global_id(0)] = total;
}

kernel void bond_angles(global const float4 *position, global float4 *force, float rest, float stiffness) {
  int i = get_global_id(0);
  float3 left = position[i].xyz - position[i + 1].xyz, right = position[i + 2].xyz - position[i + 1].xyz;
  float angle = acos(clamp(dot(normalize(left), normalize(right)), -1.0f, 1.0f));
  float3 push = normalize(cross(left, cross(left, right))) * stiffness * (angle - rest) / length(left);
  force[i] += (float4)(push, stiffness * (angle - rest) * (angle - rest) / 2);
}

kernel void langevin(global float4 *position, global float4 *velocity, global const float4 *force, global uint *seeds, float step) {
  int i = get_global_id(0);
  uint state = seeds[i];
  float keep = exp(-step);
  float3 noise = (float3)(gaussian(&state), gaussian(&state), gaussian(&state));
  float3 speed = keep * velocity[i].xyz + step * force[i].xyz + sqrt(1 - keep * keep) * noise;
  velocity[i].xyz = speed;
  position[i].xyz += step * speed;
  seeds[i] = state;
}

kernel void assign_cells(global const float4 *position, global uint *cell, global uint *counts, float box) {
  float3 inside = nearest_image(position[get_global_id(0)].xyz, box) / box + 0.5f;
  uint3 at = min(convert_uint3_sat(inside * 16), 15u);
  cell[get_global_id(0)] = atomic_inc(&counts[at.x | at.y << 4 | at.z << 8]);
}

kernel void spread_charge(global const float4 *position, global int *grid, float box) {
  float4 own = position[get_global_id(0)];
  float3 scaled = own.xyz / box * 16, part = scaled - floor(scaled);
  float3 weights[3] = {(1 - part) * (1 - part) / 2, 0.5f + part * (1 - part), part * part / 2};
  int3 at = convert_int3(floor(scaled));
  for (int x = 0; x < 3; x++)
    for (int y = 0; y < 3; y++)
      for (int z = 0; z < 3; z++)
        atomic_add(&grid[(at.x + x & 15) | (at.y + y & 15) << 4 | (at.z + z & 15) << 8],
                   (int)(own.w * weights[x].x * weights[y].y * weights[z].z * 65536));
}

kernel void kinetic_energy(global const float4 *velocity, global double *energy) {
  local double partial[64];
  int lane = get_local_id(0);
  double3 speed = convert_double3(velocity[get_global_id(0)].xyz);
  partial[lane] = dot(speed, speed) / 2;
  for (int reach = get_local_size(0) / 2; reach > 0; reach /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lane < reach)
      partial[lane] += partial[lane + reach];
  }
  if (lane == 0)
    energy[get_group_id(0)] = partial[0];
}
