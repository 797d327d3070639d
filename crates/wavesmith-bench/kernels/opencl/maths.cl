kernel void activation(global const float *x, global float *y) {
  size_t i = get_global_id(0);
  y[i] = exp(-x[i]) * cos(x[i]) + log1p(x[i]);
}
