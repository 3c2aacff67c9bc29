// Kernels over the elements or the rows of activations. Unless it says otherwise, a thread takes four columns.
#pragma once

#include "activations.cuh"

// activation(x) + residual: the end of a cuBLAS layer, and also an add, an activation or a rounding alone.
KERNEL finish(Output out, Input x, const float* residual, unsigned rows, int columns, int activation) {
  auto [row, column] = cellOfThread(columns, 4);
  if (row >= rows) return;
  Index start = Index(row) * columns;
  Quad values = x.quad(row, column, columns);
  Quad added = residual ? load4(residual + start, column, columns) : Quad{};
#pragma unroll
  for (int j = 0; j < 4; j++) values.at[j] = activate(values.at[j], activation);
  out.put(start, column, columns, values + added);
}

KERNEL swiglu(Output out, Input gate, Input up, unsigned rows, int columns) {
  auto [row, column] = cellOfThread(columns, 4);
  if (row >= rows) return;
  Quad values = gate.quad(row, column, columns);
  Quad factors = up.quad(row, column, columns);
#pragma unroll
  for (int j = 0; j < 4; j++) values.at[j] = activate(values.at[j], SILU) * factors.at[j];
  out.put(Index(row) * columns, column, columns, values);
}

KERNEL select_rows(Output out, Input x, const int* chosen, unsigned rows, int columns) {
  auto [row, column] = cellOfThread(columns, 4);
  if (row < rows) out.put(Index(row) * columns, column, columns, x.quad(chosen[row], column, columns));
}

// Layer norm of x + residual, or with no shift RMS norm. `sum` receives x + residual, if another op wants that too.
// A block takes one run of `width` columns. Shared floats: 2 * WARP.
KERNEL normalize(Output out, float* sum, Input x, const float* residual, const float* gain, const float* shift,
                 int columns, int width, float epsilon) {
  unsigned runs = columns / width, row = blockIdx.x / runs;
  int offset = blockIdx.x % runs * width, first = 4 * threadIdx.x, stride = 4 * blockDim.x;
  Index start = Index(blockIdx.x) * width;
  auto load = [&](int i) {
    Quad values = x.quad(row, offset + i, offset + width);
    return residual ? values + load4(residual + start, i, width) : values;
  };
  // A thread's first quad stays in registers, and is mostly its only one. Others are read again, from the L1 cache.
  Quad own = load(first);
  auto quadAt = [&](int i) { return i == first ? own : load(i); };

  float mean = 0.0f;
  if (shift) {
#pragma unroll 1
    for (int i = first; i < width; i += stride) mean += dot(quadAt(i), {{1.0f, 1.0f, 1.0f, 1.0f}});
    mean = blockSum(mean, shared) / width;
  }
  float squares = 0.0f;
#pragma unroll 1
  for (int i = first; i < width; i += stride) {
    Quad values = quadAt(i);
#pragma unroll
    for (int j = 0; j < 4; j++) values.at[j] = i + j < width ? values.at[j] - mean : 0.0f;
    squares += dot(values, values);
  }
  float factor = 1.0f / sqrtf(blockSum(squares, shared + WARP) / width + epsilon);
#pragma unroll 1
  for (int i = first; i < width; i += stride) {
    Quad values = quadAt(i);
    Quad gains = load4(gain, i, width);
    Quad shifts = shift ? load4(shift, i, width) : Quad{};
    if (sum) store4(sum + start, i, width, values);
#pragma unroll
    for (int j = 0; j < 4; j++) values.at[j] = (values.at[j] - mean) * factor * gains.at[j] + shifts.at[j];
    out.put(start, i, width, values);
  }
}
