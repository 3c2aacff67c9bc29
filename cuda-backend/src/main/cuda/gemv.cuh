// A whole linear layer for few rows, where reading the weights is all the cost.
//
// A block takes GEMV_OUTPUTS rows of the matrix, and its threads share out the columns, eight at a time. So even a
// small layer fills the device, and each load of x serves several outputs. The columns are a multiple of eight, and
// a row past the end of either operand reads the last one again, which leaves the loop with no branch.
#pragma once

#include "matrix.cuh"

constexpr int GEMV_OUTPUTS = 4;

// With `gated`, the matrix is `outputs` rows of a gate and then as many of an up layer, and the result their SwiGLU.
struct Layer {
  const float* bias;
  const float* residual;
  int rows, columns, outputs, activation, gated;

  // `gated` is 0 or 1. Given a choice here, the compiler would copy the loop's body and put the branch inside.
  METHOD int outputOf(int slot) const {
    int perBlock = GEMV_OUTPUTS >> gated;
    return blockIdx.x * perBlock + (slot & (perBlock - 1));
  }

  METHOD int matrixRowOf(int slot) const {
    return min(outputOf(slot), outputs - 1) + slot / (GEMV_OUTPUTS / 2) * gated * outputs;
  }
};

template <int ENCODING, int ROWS>
HELPER void accumulate(float (&sums)[ROWS][GEMV_OUTPUTS], Matrix matrix, const float* x, Layer layer) {
  constexpr bool SCALED = ENCODING == INT8 || ENCODING == INT4;
  constexpr int OCTET_BYTES = ENCODING == FP32 ? 32 : ENCODING == INT8 ? 8 : ENCODING == INT4 ? 4 : 16;
  // With each row's start in a register, an address in the loop is one instruction.
  const float* inputRows[ROWS];
  const char* codeRows[GEMV_OUTPUTS];
  const unsigned short* scaleRows[GEMV_OUTPUTS];
#pragma unroll
  for (int row = 0; row < ROWS; row++) {
    inputRows[row] = x + Index(min(int(blockIdx.y) * ROWS + row, layer.rows - 1)) * layer.columns;
  }
#pragma unroll
  for (int slot = 0; slot < GEMV_OUTPUTS; slot++) {
    Index first = octetOf(matrix, layer.matrixRowOf(slot), 0);
    codeRows[slot] = static_cast<const char*>(matrix.codes) + first * OCTET_BYTES;
    scaleRows[slot] = SCALED ? matrix.scales + first / (SCALE_BLOCK / 8) : nullptr;
  }
#pragma unroll 1
  for (unsigned octet = threadIdx.x; octet < layer.columns / 8u; octet += blockDim.x) {
    Octet inputs[ROWS];
#pragma unroll
    for (int row = 0; row < ROWS; row++) inputs[row] = loadCodes<FP32>(inputRows[row], octet);
#pragma unroll
    for (int slot = 0; slot < GEMV_OUTPUTS; slot++) {
      Octet codes = loadCodes<ENCODING>(codeRows[slot], octet);
#pragma unroll
      for (int row = 0; row < ROWS; row++) {
        float sum = SCALED ? 0.0f : sums[row][slot];
#pragma unroll
        for (int i = 0; i < 8; i++) sum += codes[i] * inputs[row][i];
        sums[row][slot] = SCALED ? sums[row][slot] + scaleOf(scaleRows[slot], octet) * sum : sum;
      }
    }
  }
}

// The grid's y is a group of ROWS rows of x. Shared floats: ROWS * GEMV_OUTPUTS for each warp.
template <int ROWS>
HELPER void gemv(Output out, Matrix matrix, const float* x, Layer layer) {
  float sums[ROWS][GEMV_OUTPUTS] = {};
  switch (matrix.encoding) {
    case FP32: accumulate<FP32>(sums, matrix, x, layer); break;
    case FP16: accumulate<FP16>(sums, matrix, x, layer); break;
    case BF16: accumulate<BF16>(sums, matrix, x, layer); break;
    case INT8: accumulate<INT8>(sums, matrix, x, layer); break;
    case INT4: accumulate<INT4>(sums, matrix, x, layer); break;
  }
  constexpr int SUMS = ROWS * GEMV_OUTPUTS;
#pragma unroll
  for (int i = 0; i < SUMS; i++) {
    float sum = warpSum(sums[i / GEMV_OUTPUTS][i % GEMV_OUTPUTS]);
    if (threadIdx.x % WARP == 0) shared[threadIdx.x / WARP * SUMS + i] = sum;
  }
  __syncthreads();  // Every warp's sums are there.

  int slot = threadIdx.x % GEMV_OUTPUTS, output = layer.outputOf(slot);
  int row = blockIdx.y * ROWS + threadIdx.x / GEMV_OUTPUTS;
  if (threadIdx.x >= SUMS || row >= layer.rows || output >= layer.outputs) return;
  if (layer.gated && slot >= GEMV_OUTPUTS / 2) return;
  float sum = 0.0f, up = 0.0f;
#pragma unroll 1
  for (unsigned warp = 0; warp < blockDim.x / WARP; warp++) {
    sum += shared[warp * SUMS + threadIdx.x];
    if (layer.gated) up += shared[warp * SUMS + threadIdx.x + GEMV_OUTPUTS / 2];
  }
  Index at = Index(row) * layer.outputs + output;
  float value = activate(sum + (layer.bias ? layer.bias[output] : 0.0f), layer.activation);
  out.put(at, layer.gated ? value * up : value + (layer.residual ? layer.residual[at] : 0.0f));
}

// Two kernels, so that the one for a single row, which is decoding, keeps few registers and so many warps in flight.
KERNEL gemv_one(Output out, Matrix matrix, const float* x, Layer layer) { gemv<1>(out, matrix, x, layer); }

KERNEL gemv_four(Output out, Matrix matrix, const float* x, Layer layer) { gemv<4>(out, matrix, x, layer); }
