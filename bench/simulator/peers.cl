// The first three kernels of kernels.cu, for peers.py.
#define SIDE 512

kernel void saxpy(global const float* x, global const float* y, global float* out) {
  const int i = get_global_id(0);
  out[i] = 2 * x[i] + y[i];
}

kernel void sgemm(global const float* a, global const float* b, global float* out) {
  local float of_a[32][32], of_b[32][32];
  const int x = get_local_id(0), y = get_local_id(1), row = get_global_id(1), column = get_global_id(0);
  float total = 0;
  for (int start = 0; start < SIDE; start += 32) {
    of_a[y][x] = a[row * SIDE + start + x];
    of_b[y][x] = b[(start + y) * SIDE + column];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < 32; ++k) total += of_a[y][k] * of_b[k][x];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  out[row * SIDE + column] = total;
}

kernel void reduce(global const float* x, global const float* y, global float* out) {
  local int sums[256];
  const int own = get_local_id(0);
  sums[own] = x[get_global_id(0)];
  for (int width = 128; width > 0; width /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (own < width) sums[own] += sums[own + width];
  }
  if (own == 0) out[get_group_id(0)] = sums[0];
}
