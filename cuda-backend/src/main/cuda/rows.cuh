// Kernels over the elements or the rows of activations. Unless it says otherwise, a thread takes four elements.
#pragma once

#include "common.cuh"

// activation(x + bias) + residual: the end of a cuBLAS layer in one pass, and also an add or an activation alone.
KERNEL finish(float* out, const float* x, const float* bias, const float* residual, int count, int columns,
              int activation) {
  Index i = 4 * threadOfGrid();
  if (i >= count) return;
  Quad values = load4(x, i, count);
  Quad added = residual ? load4(residual, i, count) : Quad{};
  int column = int(i) % columns;
#pragma unroll
  for (int j = 0; j < 4; j++) {
    values.at[j] = activate(values.at[j] + (bias ? bias[column] : 0.0f), activation) + added.at[j];
    column = column + 1 == columns ? 0 : column + 1;
  }
  store4(out, i, count, values);
}

KERNEL swiglu(float* out, const float* gate, const float* up, int count) {
  Index i = 4 * threadOfGrid();
  if (i >= count) return;
  Quad values = load4(gate, i, count);
  Quad factors = load4(up, i, count);
#pragma unroll
  for (int j = 0; j < 4; j++) values.at[j] = activate(values.at[j], SILU) * factors.at[j];
  store4(out, i, count, values);
}

// Rounds to fp16 or bf16 for the tensor cores. `out` has room for a whole last quad.
KERNEL narrow(uint2* out, const float* x, int count, int encoding) {
  Index i = 4 * threadOfGrid();
  if (i >= count) return;
  Quad values = load4(x, i, count);
  unsigned bits[4];
#pragma unroll
  for (int j = 0; j < 4; j++) bits[j] = encoding == FP16 ? toFp16(values.at[j]) : toBf16(values.at[j]);
  out[i / 4] = uint2{bits[0] | bits[1] << 16, bits[2] | bits[3] << 16};
}

KERNEL select_rows(float* out, const float* x, const int* chosen, int rows, int columns) {
  int quads = (columns + 3) / 4;
  Index row = threadOfGrid() / quads;
  int column = 4 * int(threadOfGrid() % quads);
  if (row >= rows) return;
  store4(out + row * columns, column, columns, load4(x + Index(chosen[row]) * columns, column, columns));
}

// Layer norm, or with no bias RMS norm. A warp takes a row; its later passes find the row in the L1 cache.
KERNEL normalize(float* __restrict__ out, const float* __restrict__ x, const float* gain, const float* bias, int rows,
                 int width, float epsilon) {
  Index row = threadOfGrid() / WARP;
  if (row >= rows) return;
  const float* input = x + row * width;
  int first = 4 * (threadIdx.x % WARP);
  float mean = 0.0f;
  if (bias) {
    for (int i = first; i < width; i += 4 * WARP) mean += dot(load4(input, i, width), {{1.0f, 1.0f, 1.0f, 1.0f}});
    mean = warpSum(mean) / width;
  }
  float squares = 0.0f;
  for (int i = first; i < width; i += 4 * WARP) {
    Quad values = load4(input, i, width);
#pragma unroll
    for (int j = 0; j < 4; j++) values.at[j] = i + j < width ? values.at[j] - mean : 0.0f;
    squares += dot(values, values);
  }
  float factor = 1.0f / sqrtf(warpSum(squares) / width + epsilon);
  for (int i = first; i < width; i += 4 * WARP) {
    Quad values = load4(input, i, width);
    Quad gains = load4(gain, i, width);
    Quad shifts = bias ? load4(bias, i, width) : Quad{};
#pragma unroll
    for (int j = 0; j < 4; j++) values.at[j] = (values.at[j] - mean) * factor * gains.at[j] + shifts.at[j];
    store4(out + row * width, i, width, values);
  }
}

// A thread takes a pair of columns that turn together, or one column that passes through.
KERNEL rope(float* out, const float* x, const int* positions, const float* frequencies, int pairs, int rows, int heads,
            int width) {
  int slots = width - pairs;
  Index head = threadOfGrid() / slots;
  int slot = int(threadOfGrid() % slots);
  if (head >= Index(rows) * heads) return;
  Index at = head * width + slot;
  if (slot >= pairs) {
    out[at + pairs] = x[at + pairs];
    return;
  }
  float sine, cosine;
  sincosf(positions[head / heads] * frequencies[slot], &sine, &cosine);
  float a = x[at], b = x[at + pairs];
  out[at] = a * cosine - b * sine;
  out[at + pairs] = b * cosine + a * sine;
}

struct Best {
  float value;
  int column;

  __device__ void take(float otherValue, int otherColumn) {
    if (otherValue > value || (otherValue == value && otherColumn < column)) *this = {otherValue, otherColumn};
  }
};

HELPER Best warpBest(Best best) {
#pragma unroll
  for (int step = WARP / 2; step > 0; step /= 2) {
    float value = __shfl_xor_sync(ALL_LANES, best.value, step);
    best.take(value, __shfl_xor_sync(ALL_LANES, best.column, step));
  }
  return best;
}

// A block takes a row. Shared memory: two words for each warp.
KERNEL arg_max(int* out, const float* x, int columns) {
  const float* row = x + Index(blockIdx.x) * columns;
  Best best = {minusInfinity(), 0};
  for (Index i = 4 * threadIdx.x; i < columns; i += 4 * blockDim.x) {
    Quad values = load4(row, i, columns);
#pragma unroll
    for (int j = 0; j < 4; j++) {
      if (i + j < columns) best.take(values.at[j], int(i + j));
    }
  }
  Best* ofWarp = reinterpret_cast<Best*>(shared);
  best = warpBest(best);
  if (threadIdx.x % WARP == 0) ofWarp[threadIdx.x / WARP] = best;
  __syncthreads();
  if (threadIdx.x >= WARP) return;
  best = warpBest(threadIdx.x < blockDim.x / WARP ? ofWarp[threadIdx.x] : Best{minusInfinity(), 0});
  if (threadIdx.x == 0) out[blockIdx.x] = best.column;
}
