// Rounds inputs to codes, with the operations of JavaIntegerKernels.java in the same order.
#include "w8a8.h"

typedef float Floats VECTOR(8);
typedef int32_t Ints VECTOR(8);
typedef float BlockOfFloats VECTOR(BLOCK);
typedef int32_t BlockOfInts VECTOR(BLOCK);
typedef int8_t BlockOfBytes VECTOR(BLOCK);

INLINE float larger(float a, float b) { return a > b ? a : b; }

INLINE void quantize_block(const float *x, InputBlock *out) {
  Floats squares = 0;
  Ints magnitudes = 0;
  UNROLLED for (int i = 0; i < BLOCK; i += 8) {
    Floats values = *(const Floats *)(x + i);
    squares += values * values;
    // Without their signs, floats are in the order of their bits.
    magnitudes = __builtin_elementwise_max(magnitudes, (Ints)values & INT32_MAX);
  }
  __auto_type halves = squares.lo + squares.hi;
  float first = __builtin_sqrtf(halves.x + halves.y), second = __builtin_sqrtf(halves.z + halves.w);
  float largest = __builtin_bit_cast(float, __builtin_reduce_max(magnitudes));
  float step = larger(larger(largest * (1 / 127.0f), larger(first, second) * (1 / 252.0f)), 0x1p-60f);
  if (!__builtin_isfinite(first + second)) {
    *(BlockOfBytes *)out->quads = 0;
    out->scale = __builtin_nanf("");
    out->lane_corrections = out->correction = 0;
    return;
  }

  BlockOfFloats rounded = __builtin_elementwise_roundeven(*(const BlockOfFloats *)x * (1 / step));
  BlockOfInts codes = __builtin_convertvector(rounded, BlockOfInts);
  *(BlockOfBytes *)out->quads = __builtin_convertvector(codes, BlockOfBytes);
  out->scale = step;

  Ints eights = (codes.lo.lo + codes.lo.hi) + (codes.hi.lo + codes.hi.hi);
  __auto_type fours = (eights.lo + eights.hi) * -WEIGHT_OFFSET;
  out->lane_corrections = (uint16_t)(fours.x + fours.y) | (uint32_t)(fours.z + fours.w) << 16;
  out->correction = __builtin_reduce_add(fours);
}

void quantize(const float *x, int x_at, int blocks, int32_t *inputs, int inputs_at) {
  for (int block = 0; block < blocks; block++) {
    quantize_block(x + x_at + BLOCK * block, (InputBlock *)(inputs + inputs_at) + block);
  }
}
