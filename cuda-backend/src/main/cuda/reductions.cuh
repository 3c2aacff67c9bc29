// The kernels that end a model, and leave little for the host to copy.
#pragma once

#include "activations.cuh"

struct Best {
  float value;
  int column;

  METHOD void take(float otherValue, int otherColumn) {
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
    Quad values = load4(row, int(i), columns);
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

// A maximum keeps a NaN, which fmaxf would hide.
HELPER float reduce(float a, float b, int reduction) { return reduction == SUM ? a + b : a > b || a != a ? a : b; }

// A block takes WARP columns of one sequence, and its warps share out the rows. Shared floats: one for each thread.
KERNEL pool(Output out, const float* x, const float* weights, int length, int columns, int reduction) {
  unsigned strips = (columns + WARP - 1) / WARP, sequence = blockIdx.x / strips;
  int warps = blockDim.x / WARP, column = blockIdx.x % strips * WARP + threadIdx.x % WARP;
  float pooled = reduction == SUM ? 0.0f : minusInfinity();
#pragma unroll 4
  for (int i = threadIdx.x / WARP; column < columns && i < length; i += warps) {
    Index row = Index(sequence) * length + i;
    float weight = weights[row], value = x[row * columns + column];
    if (weight != 0.0f) pooled = reduce(pooled, weight * value, reduction);
  }
  shared[threadIdx.x] = pooled;
  __syncthreads();
  if (threadIdx.x >= WARP || column >= columns) return;
  for (int warp = 1; warp < warps; warp++) pooled = reduce(pooled, shared[warp * WARP + threadIdx.x], reduction);
  out.put(Index(sequence) * columns + column, pooled);
}
