#pragma once

__device__ inline float left_part(const float* from, int index) { return from[index * 2 + 1]; }
