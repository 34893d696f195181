#pragma once

__device__ inline float right_part(const float* from, int index) { return from[index * 3 + 1]; }
