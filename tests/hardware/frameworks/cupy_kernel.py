"""A kernel that CuPy compiles at run time and launches through the driver."""

import cupy

source = 'extern "C" __global__ void twice(float* values) { values[blockIdx.x * 256 + threadIdx.x] *= 2; }'
twice = cupy.RawKernel(source, "twice")
values = cupy.ones(1 << 16, dtype=cupy.float32)
for _ in range(4):
    twice((256,), (256,), (values,))
print(float(values[-1]))
