// What all kernels share: wide loads, warp reductions, 16-bit floats and activations.
#pragma once

#define KERNEL extern "C" __global__ void
#define HELPER static __device__ __forceinline__

using Index = long long;

constexpr int WARP = 32;
constexpr unsigned ALL_LANES = 0xffffffffu;

// In the order of the Java enums of these names.
enum Encoding { FP32, FP16, BF16, INT8, INT4 };
enum Activation { NONE, RELU, GELU, GELU_TANH, SILU };

extern __shared__ __align__(16) float shared[];

#ifdef __CUDA_ARCH__
HELPER float fromFp16(unsigned short bits) {
  float value;
  asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
  return value;
}

HELPER unsigned short toFp16(float value) {
  unsigned short bits;
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value));
  return bits;
}
#endif

HELPER float fromBf16(unsigned short bits) { return __uint_as_float(unsigned(bits) << 16); }

// To the nearest, ties to even. The instruction for it needs sm_80.
HELPER unsigned short toBf16(float value) {
  unsigned bits = __float_as_uint(value);
  return value != value ? 0x7fc0 : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}

HELPER float minusInfinity() { return __uint_as_float(0xff800000u); }

HELPER Index threadOfGrid() { return Index(blockIdx.x) * blockDim.x + threadIdx.x; }

struct Quad {
  float at[4];
};

HELPER bool isWholeQuad(const float* array, Index i, Index length) {
  return i + 4 <= length && (reinterpret_cast<unsigned long long>(array + i) & 15) == 0;
}

// Four values from i on, in one 16-byte load where they allow it. Past the end they read as zero.
HELPER Quad load4(const float* array, Index i, Index length) {
  if (isWholeQuad(array, i, length)) {
    float4 wide = *reinterpret_cast<const float4*>(array + i);
    return {{wide.x, wide.y, wide.z, wide.w}};
  }
  Quad quad;
#pragma unroll
  for (int j = 0; j < 4; j++) quad.at[j] = i + j < length ? array[i + j] : 0.0f;
  return quad;
}

HELPER void store4(float* array, Index i, Index length, Quad quad) {
  if (isWholeQuad(array, i, length)) {
    *reinterpret_cast<float4*>(array + i) = float4{quad.at[0], quad.at[1], quad.at[2], quad.at[3]};
    return;
  }
#pragma unroll
  for (int j = 0; j < 4; j++) {
    if (i + j < length) array[i + j] = quad.at[j];
  }
}

HELPER float dot(Quad a, Quad b) {
  return (a.at[0] * b.at[0] + a.at[1] * b.at[1]) + (a.at[2] * b.at[2] + a.at[3] * b.at[3]);
}

// Every lane gets the result, summed in a fixed order.
HELPER float warpSum(float value) {
#pragma unroll
  for (int step = WARP / 2; step > 0; step /= 2) value += __shfl_xor_sync(ALL_LANES, value, step);
  return value;
}

HELPER float warpMax(float value) {
#pragma unroll
  for (int step = WARP / 2; step > 0; step /= 2) value = fmaxf(value, __shfl_xor_sync(ALL_LANES, value, step));
  return value;
}

HELPER float activate(float x, int activation) {
  switch (activation) {
    case RELU:
      return x < 0.0f ? 0.0f : x;
    case GELU:
      return 0.5f * x * (1.0f + erff(0.70710678f * x));
    case GELU_TANH:
      return 0.5f * x * (1.0f + tanhf(0.79788456f * (x + 0.044715f * x * x * x)));
    case SILU:
      return x / (1.0f + expf(-x));
    default:
      return x;
  }
}
