// How kernels read and write activations, which are row-major, four columns at a time.
#pragma once

#include "common.cuh"

struct Quad {
  float at[4];
};

HELPER Quad operator+(Quad a, Quad b) {
  return {{a.at[0] + b.at[0], a.at[1] + b.at[1], a.at[2] + b.at[2], a.at[3] + b.at[3]}};
}

HELPER float dot(Quad a, Quad b) {
  return (a.at[0] * b.at[0] + a.at[1] * b.at[1]) + (a.at[2] * b.at[2] + a.at[3] * b.at[3]);
}

template <class T>
HELPER bool isWholeQuad(const T* row, int column, int end) {
  return column <= end - 4 && reinterpret_cast<unsigned long long>(row + column) % (4 * sizeof(T)) == 0;
}

// Four values from a column on, in one 16-byte load where they allow it. Past the end they read as zero.
HELPER Quad load4(const float* row, int column, int end) {
  if (isWholeQuad(row, column, end)) {
    float4 wide = *reinterpret_cast<const float4*>(row + column);
    return {{wide.x, wide.y, wide.z, wide.w}};
  }
  Quad quad;
#pragma unroll
  for (int j = 0; j < 4; j++) quad.at[j] = column + j < end ? row[column + j] : 0.0f;
  return quad;
}

HELPER void store4(float* row, int column, int end, Quad quad) {
  if (isWholeQuad(row, column, end)) {
    *reinterpret_cast<float4*>(row + column) = float4{quad.at[0], quad.at[1], quad.at[2], quad.at[3]};
    return;
  }
#pragma unroll
  for (int j = 0; j < 4; j++) {
    if (column + j < end) row[column + j] = quad.at[j];
  }
}

HELPER void store4(unsigned short* row, int column, int end, Quad quad, int encoding) {
  unsigned bits[4];
#pragma unroll
  for (int j = 0; j < 4; j++) bits[j] = to16Bits(quad.at[j], encoding);
  if (isWholeQuad(row, column, end)) {
    *reinterpret_cast<uint2*>(row + column) = uint2{bits[0] | bits[1] << 16, bits[2] | bits[3] << 16};
    return;
  }
#pragma unroll
  for (int j = 0; j < 4; j++) {
    if (column + j < end) row[column + j] = bits[j];
  }
}

// A tensor as a matrix product may have left it: some columns of a wider matrix, with a bias still to be added.
struct Input {
  const float* values;
  const float* bias;
  int pitch;

  METHOD float at(Index row, int column) const { return values[row * pitch + column] + (bias ? bias[column] : 0.0f); }

  METHOD Quad quad(Index row, int column, int end) const {
    Quad own = load4(values + row * pitch, column, end);
    return bias ? own + load4(bias, column, end) : own;
  }
};

// A tensor in the forms that its readers want: fp32, 16 bits for the tensor cores, or both. The other is null.
struct Output {
  float* wide;
  unsigned short* narrow;
  int encoding;

  METHOD void put(Index at, float value) const {
    if (wide) wide[at] = value;
    if (narrow) narrow[at] = to16Bits(value, encoding);
  }

  METHOD void put(Index rowStart, int column, int end, Quad quad) const {
    if (wide) store4(wide + rowStart, column, end, quad);
    if (narrow) store4(narrow + rowStart, column, end, quad, encoding);
  }
};
