#include "scenarios.h"

template <class Read>
__global__ void read_into(Read read, float* out) {
  *out = read();
}

template <class Read>
float on_device(Read read) {
  static float* const out = reinterpret_cast<float*>(pinned_ints(1));
  read_into<<<1, 1>>>(read, out);
  OK(cudaDeviceSynchronize());
  return *out;
}

#define SAMPLE(expression) on_device([=] __device__() { return static_cast<float>(expression); })

// Holds first, first + 1, ... in the order of its rows.
void fill_array(cudaArray_t array, float first) {
  cudaMemcpy3DParms copy{};
  OK(cudaArrayGetInfo(nullptr, &copy.extent, nullptr, array));
  copy.extent.height += copy.extent.height == 0;
  copy.extent.depth += copy.extent.depth == 0;
  float values[64];
  for (float& value : values) value = first++;
  copy.srcPtr = {values, copy.extent.width * sizeof(float), copy.extent.width, copy.extent.height};
  copy.dstArray = array;
  copy.kind = cudaMemcpyHostToDevice;
  OK(cudaMemcpy3D(&copy));
}

cudaResourceDesc ramp(cudaExtent extent, unsigned flags = 0) {
  const cudaChannelFormatDesc channel = cudaCreateChannelDesc<float>();
  cudaResourceDesc resource{cudaResourceTypeArray};
  OK(cudaMalloc3DArray(&resource.res.array.array, &channel, extent, flags));
  fill_array(resource.res.array.array, 0);
  return resource;
}

cudaTextureObject_t texture_of(const cudaResourceDesc& resource, const cudaTextureDesc& sampling = {}) {
  cudaTextureObject_t texture;
  OK(cudaCreateTextureObject(&texture, &resource, &sampling, nullptr));
  return texture;
}

void addressing() {
  const cudaResourceDesc row = ramp({4, 0, 0});
  const float expected[4][2] = {{1, 3}, {3, 0}, {2, 0}, {9, 9}};
  for (int mode = 0; mode < 4; ++mode) {
    cudaTextureDesc sampling{{static_cast<cudaTextureAddressMode>(mode)}};
    sampling.normalizedCoords = 1;
    sampling.borderColor[0] = 9;
    const auto texture = texture_of(row, sampling);
    CHECK(SAMPLE(tex1D<float>(texture, 1.3f)) == expected[mode][0]);
    CHECK(SAMPLE(tex1D<float>(texture, -0.1f)) == expected[mode][1]);
  }
  const auto unnormalized = texture_of(row, {{cudaAddressModeWrap}});
  CHECK(SAMPLE(tex1D<float>(unnormalized, 5.0f)) == 3);
}

void filtering() {
  const cudaTextureDesc linear{{}, cudaFilterModeLinear};
  const auto square = texture_of(ramp({4, 4, 0}), linear), cube = texture_of(ramp({2, 2, 2}), linear);
  CHECK(SAMPLE(tex2D<float>(square, 1.75f, 2.0f)) == 7.25f);
  CHECK(SAMPLE(tex2D<float>(square, 0.8f, 0.5f)) == 77 / 256.0f);
  CHECK(SAMPLE(tex3D<float>(cube, 1.0f, 1.0f, 1.0f)) == 3.5f);
  CHECK(SAMPLE(tex2Dgather<float4>(square, 1.0f, 1.0f).x * 10 + tex2Dgather<float4>(square, 1.0f, 1.0f).z) == 41);
}

void layers() {
  const auto layered = texture_of(ramp({2, 2, 3}, cudaArrayLayered));
  CHECK(SAMPLE(tex2DLayered<float>(layered, 1, 0, 1)) == 5 && SAMPLE(tex2DLayered<float>(layered, 0, 0, 7)) == 8);
  const auto cubes = texture_of(ramp({2, 2, 12}, cudaArrayLayered | cudaArrayCubemap));
  CHECK(SAMPLE(texCubemapLayered<float>(cubes, 2, 1, -1, 0)) == 1);
  CHECK(SAMPLE(texCubemapLayered<float>(cubes, 1, -2, -1, 1)) == 24 + 12 + 3);

  const cudaChannelFormatDesc channel = cudaCreateChannelDesc<float>();
  cudaResourceDesc resource{cudaResourceTypeMipmappedArray};
  OK(cudaMallocMipmappedArray(&resource.res.mipmap.mipmap, &channel, {4, 4, 0}, 3));
  for (int level = 0; level < 3; ++level) {
    cudaArray_t array;
    OK(cudaGetMipmappedArrayLevel(&array, resource.res.mipmap.mipmap, level));
    fill_array(array, 100 * level);
  }
  cudaTextureDesc sampling{};
  sampling.normalizedCoords = 1;
  sampling.mipmapFilterMode = cudaFilterModeLinear;
  sampling.maxMipmapLevelClamp = 2;
  const auto mipmap = texture_of(resource, sampling);
  CHECK(SAMPLE(tex2DLod<float>(mipmap, 0, 0, 1.25f)) == 125);
  CHECK(SAMPLE(tex2DGrad<float>(mipmap, 0, 0, {0.5f, 0}, {0, 0.1f})) == 100);
}

void formats() {
  const signed char bytes[] = {-128, 127, -5, 0};
  cudaResourceDesc resource{cudaResourceTypeLinear};
  resource.res.linear = {device_ints(1), cudaCreateChannelDesc<char2>(), sizeof bytes};
  OK(cudaMemcpy(resource.res.linear.devPtr, bytes, sizeof bytes, cudaMemcpyHostToDevice));
  const auto whole = texture_of(resource), real = texture_of(resource, {{}, {}, cudaReadModeNormalizedFloat});
  CHECK(SAMPLE(tex1Dfetch<char2>(whole, 1).x) == -5 && SAMPLE(tex1Dfetch<char2>(whole, -1).y) == 0);
  CHECK(SAMPLE(tex1Dfetch<float2>(real, 0).x) == -1 && SAMPLE(tex1Dfetch<float2>(real, 0).y) == 1);
  cudaArray_t array;
  const cudaChannelFormatDesc three = cudaCreateChannelDesc(8, 8, 8, 0, cudaChannelFormatKindUnsigned);
  FAILS(cudaMallocArray(&array, &three, 4), cudaErrorInvalidChannelDescriptor);
}

void surfaces() {
  const cudaResourceDesc resource = ramp({4, 2, 0}, cudaArraySurfaceLoadStore);
  cudaSurfaceObject_t surface;
  OK(cudaCreateSurfaceObject(&surface, &resource));
  CHECK(SAMPLE((surf2Dwrite(make_float2(20, 30), surface, 8, 1), surf2Dread<float>(surface, 12, 1))) == 30);
  CHECK(SAMPLE(surf2Dread<float>(surface, 40, 0, cudaBoundaryModeClamp)) == 3);
  CHECK(SAMPLE(surf2Dread<float>(surface, 4, 2, cudaBoundaryModeZero)) == 0);
  float back[2];
  OK(cudaMemcpy2DFromArray(back, 4, resource.res.array.array, 8, 0, 4, 2, cudaMemcpyDeviceToHost));
  CHECK(back[0] == 2 && back[1] == 20);
  FAILS(cudaMemcpy2DFromArray(back, 4, resource.res.array.array, 16, 0, 4, 2, cudaMemcpyDeviceToHost),
        cudaErrorInvalidValue);
}

void destroyed_texture() {
  const auto texture = texture_of(ramp({4, 0, 0}));
  float* out = reinterpret_cast<float*>(pinned_ints(1));
  const auto read = [=] __device__() { return tex1D<float>(texture, 2); };
  read_into<<<1, 1>>>(read, out);
  OK(cudaDestroyTextureObject(texture));
  OK(cudaDeviceSynchronize());
  CHECK(*out == 2);
  read_into<<<1, 1>>>(read, out);
  FAILS(cudaDeviceSynchronize(), cudaErrorIllegalAddress);
}

int main(int, char** arguments) {
  return run_scenario(arguments[1], {{"addressing", addressing},
                                     {"filtering", filtering},
                                     {"layers", layers},
                                     {"formats", formats},
                                     {"surfaces", surfaces},
                                     {"destroyed_texture", destroyed_texture}});
}
