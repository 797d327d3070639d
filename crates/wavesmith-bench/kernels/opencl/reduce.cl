kernel void sum(global const float *x, global float *sums, int n) {
  local float partial[64];
  int lane = get_local_id(0);
  float total = 0;
  for (int i = get_global_id(0); i < n * n; i += get_global_size(0))
    total += x[i];
  partial[lane] = total;
  for (int reach = get_local_size(0) / 2; reach > 0; reach /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lane < reach)
      partial[lane] += partial[lane + reach];
  }
  if (lane == 0)
    sums[get_group_id(0)] = partial[0];
}
