// Kernels that read a weight matrix in its own encoding.
#pragma once

#include "common.cuh"

constexpr int SCALE_BLOCK = 32;
constexpr int GEMV_ROWS = 4;

// Rows are padded with zeros to `pitch` columns, a multiple of SCALE_BLOCK, so any eight columns are one aligned load.
struct Matrix {
  const void* codes;
  const unsigned short* scales;
  int pitch;
};

struct Octet {
  Quad half[2];

  __device__ float& operator[](int i) { return half[i / 4].at[i % 4]; }
};

HELPER Octet load8(Matrix matrix, int encoding, Index row, int column) {
  Index at = row * matrix.pitch + column;
  Octet values;
  if (encoding == FP32) {
    const float4* wide = static_cast<const float4*>(matrix.codes) + at / 4;
    float4 low = wide[0], high = wide[1];
    values = {{{{low.x, low.y, low.z, low.w}}, {{high.x, high.y, high.z, high.w}}}};
  } else if (encoding == FP16 || encoding == BF16) {
    uint4 wide = static_cast<const uint4*>(matrix.codes)[at / 8];
    unsigned words[] = {wide.x, wide.y, wide.z, wide.w};
#pragma unroll
    for (int i = 0; i < 8; i++) {
      unsigned short bits = words[i / 2] >> 16 * (i % 2);
      values[i] = encoding == FP16 ? fromFp16(bits) : fromBf16(bits);
    }
  } else if (encoding == INT8) {
    uint2 wide = static_cast<const uint2*>(matrix.codes)[at / 8];
    float scale = fromBf16(matrix.scales[at / SCALE_BLOCK]);
#pragma unroll
    for (int i = 0; i < 8; i++) values[i] = scale * (int((i < 4 ? wide.x : wide.y) << (24 - 8 * (i % 4))) >> 24);
  } else {
    unsigned word = static_cast<const unsigned*>(matrix.codes)[at / 8];
    float scale = fromBf16(matrix.scales[at / SCALE_BLOCK]);
#pragma unroll
    for (int i = 0; i < 8; i++) values[i] = scale * (int(word << (28 - 4 * i)) >> 28);
  }
  return values;
}

// Decodes the rows that `ids` name, or with no ids every row, which dequantizes the matrix. A thread takes 8 columns.
KERNEL decode_rows(float* out, const void* codes, const unsigned short* scales, int pitch, int encoding,
                   const int* ids, int rows, int columns) {
  int octets = (columns + 7) / 8;
  Index row = threadOfGrid() / octets;
  int column = 8 * int(threadOfGrid() % octets);
  if (row >= rows) return;
  Octet values = load8({codes, scales, pitch}, encoding, ids ? ids[row] : row, column);
  store4(out + row * columns, column, columns, values.half[0]);
  store4(out + row * columns, column + 4, columns, values.half[1]);
}

// A template, so that the loop holds one decoder and the compiler can overlap its loads.
template <int ENCODING>
HELPER void accumulate(float (&sums)[GEMV_ROWS], Matrix matrix, Index output, const float* x, int rows, int columns) {
#pragma unroll 2
  for (int column = 8 * (threadIdx.x % WARP); column < columns; column += 8 * WARP) {
    Octet weights = load8(matrix, ENCODING, output, column);
#pragma unroll
    for (int row = 0; row < GEMV_ROWS; row++) {
      if (row < rows) {
        const float* input = x + Index(row) * columns;
        sums[row] += dot(weights.half[0], load4(input, column, columns)) +
                     dot(weights.half[1], load4(input, column + 4, columns));
      }
    }
  }
}

// A whole linear layer for few rows, where reading the weights is all the cost. A warp takes one output, and the
// grid's y a group of GEMV_ROWS rows, which share each weight that it loads.
KERNEL gemv(float* __restrict__ out, const void* __restrict__ codes, const unsigned short* __restrict__ scales,
            int pitch, int encoding, const float* __restrict__ x, const float* bias, const float* residual, int rows,
            int columns, int outputs, int activation) {
  Index output = threadOfGrid() / WARP;
  if (output >= outputs) return;
  Index first = Index(blockIdx.y) * GEMV_ROWS;
  int count = rows - int(first);
  Matrix matrix = {codes, scales, pitch};
  const float* input = x + first * columns;
  float sums[GEMV_ROWS] = {};
  switch (encoding) {
    case FP32: accumulate<FP32>(sums, matrix, output, input, count, columns); break;
    case FP16: accumulate<FP16>(sums, matrix, output, input, count, columns); break;
    case BF16: accumulate<BF16>(sums, matrix, output, input, count, columns); break;
    case INT8: accumulate<INT8>(sums, matrix, output, input, count, columns); break;
    case INT4: accumulate<INT4>(sums, matrix, output, input, count, columns); break;
  }
#pragma unroll
  for (int row = 0; row < GEMV_ROWS; row++) {
    if (row < count) {
      float sum = warpSum(sums[row]);
      Index at = (first + row) * outputs + output;
      if (threadIdx.x % WARP == 0) {
        out[at] = activate(sum + (bias ? bias[output] : 0.0f), activation) + (residual ? residual[at] : 0.0f);
      }
    }
  }
}
