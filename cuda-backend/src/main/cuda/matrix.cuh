// How kernels read a matrix that is held in an encoding of its own: weights, and attention's keys and values.
#pragma once

#include "activations.cuh"

constexpr int SCALE_BLOCK = 32;

// Rows are padded with zeros to `pitch` columns, so that any eight columns are one aligned load with no check.
struct Matrix {
  void* codes;
  const unsigned short* scales;
  int pitch;
  int encoding;
};

struct Octet {
  Quad half[2];

  METHOD float& operator[](int i) { return half[i / 4].at[i % 4]; }
};

// Signed code i of a word. Its sign bit is flipped, which adds a constant; it is made the low byte of 2^23, where a unit
// is 1; and both constants are subtracted. A conversion instruction would run at an eighth of the speed of these.
template <int BITS>
HELPER float codeAt(unsigned word, int i) {
  constexpr unsigned TWO_TO_23 = 0x4b000000, SIGN = 1u << (BITS - 1), EACH_BYTE = 0x01010101;
  unsigned bytes = BITS == 8 ? word : word >> 4 * (i % 2) & 0xf * EACH_BYTE;
  // threadIdx.y is 0. It keeps that operand in a register, since the instruction has room for one constant only.
  unsigned bits = __byte_perm(bytes ^ SIGN * EACH_BYTE, TWO_TO_23 + threadIdx.y, 0x7650 + i * BITS / 8);
  return __uint_as_float(bits) - __uint_as_float(TWO_TO_23 + SIGN);
}

// The eight codes that are the matrix's `octet`th, counting along its rows, before any scale.
template <int ENCODING>
HELPER Octet loadCodes(const void* codes, Index octet) {
  Octet values;
  if constexpr (ENCODING == FP32) {
    float4 low = static_cast<const float4*>(codes)[2 * octet], high = static_cast<const float4*>(codes)[2 * octet + 1];
    values = {{{{low.x, low.y, low.z, low.w}}, {{high.x, high.y, high.z, high.w}}}};
  } else if constexpr (ENCODING == FP16 || ENCODING == BF16) {
    uint4 wide = static_cast<const uint4*>(codes)[octet];
    unsigned words[] = {wide.x, wide.y, wide.z, wide.w};
#pragma unroll
    for (int i = 0; i < 8; i++) {
      unsigned short bits = words[i / 2] >> 16 * (i % 2);
      values[i] = ENCODING == FP16 ? fromFp16(bits) : fromBf16(bits);
    }
  } else if constexpr (ENCODING == INT8) {
    uint2 wide = static_cast<const uint2*>(codes)[octet];
#pragma unroll
    for (int i = 0; i < 8; i++) values[i] = codeAt<8>(i < 4 ? wide.x : wide.y, i % 4);
  } else {
    unsigned word = static_cast<const unsigned*>(codes)[octet];
#pragma unroll
    for (int i = 0; i < 8; i++) values[i] = codeAt<4>(word, i);
  }
  return values;
}

HELPER Index octetOf(Matrix matrix, Index row, int column) { return row * (matrix.pitch / 8) + column / 8; }

HELPER float scaleOf(const unsigned short* scales, unsigned long long octet) {
  return fromBf16(scales[octet / (SCALE_BLOCK / 8)]);
}

// For fp32, fp16 and bf16.
HELPER Octet loadFloats(Matrix matrix, Index row, int column) {
  Index octet = octetOf(matrix, row, column);
  if (matrix.encoding == FP32) return loadCodes<FP32>(matrix.codes, octet);
  return matrix.encoding == FP16 ? loadCodes<FP16>(matrix.codes, octet) : loadCodes<BF16>(matrix.codes, octet);
}

HELPER void storeFloats(Matrix matrix, Index row, int column, Quad quad) {
  if (matrix.encoding == FP32) {
    store4(static_cast<float*>(matrix.codes) + row * matrix.pitch, column, matrix.pitch, quad);
  } else {
    store4(static_cast<unsigned short*>(matrix.codes) + row * matrix.pitch, column, matrix.pitch, quad, matrix.encoding);
  }
}

// Decodes the rows that `ids` name, or with no ids every row, which dequantizes the matrix. A thread takes 8 columns.
KERNEL decode_rows(Output out, Matrix matrix, const int* ids, unsigned rows, int columns) {
  auto [row, column] = cellOfThread(columns, 8);
  if (row >= rows) return;
  Index source = ids ? ids[row] : row;
  Octet values;
  if (matrix.scales) {
    Index octet = octetOf(matrix, source, column);
    values = matrix.encoding == INT8 ? loadCodes<INT8>(matrix.codes, octet) : loadCodes<INT4>(matrix.codes, octet);
    float scale = scaleOf(matrix.scales, octet);
#pragma unroll
    for (int i = 0; i < 8; i++) values[i] *= scale;
  } else {
    values = loadFloats(matrix, source, column);
  }
  out.put(Index(row) * columns, column, columns, values.half[0]);
  out.put(Index(row) * columns, column + 4, columns, values.half[1]);
}
