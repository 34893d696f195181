extern "C" __global__ void plain(int* values) { values[0] = 1; }

extern "C" __global__ void tiled(int* values) {
  __shared__ int tile[100];
  volatile int stack[50];
  tile[threadIdx.x] = stack[values[0]];
  __syncthreads();
  values[1] = tile[values[2]];
}

int main() {}
