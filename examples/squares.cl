// Each work-group adds up the squares of its numbers in local memory, and says what it found.
kernel void squares(global const int *numbers, global int *sums, local int *part) {
  int me = get_local_id(0), number = numbers[get_global_id(0)];
  part[me] = number * number;
  for (int reach = get_local_size(0) / 2; reach > 0; reach /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (me < reach)
      part[me] += part[me + reach];
  }
  if (me == 0) {
    sums[get_group_id(0)] = part[0];
    printf("work-group %d: the squares add up to %d\n", (int)get_group_id(0), part[0]);
  }
}
