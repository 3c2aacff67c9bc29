// Rounds inputs to codes, with the operations of JavaIntegerKernels.java in the same order.
#include "w8a8.h"

typedef float Floats VECTOR(8);
typedef int32_t Ints VECTOR(8);
typedef float BlockOfFloats VECTOR(BLOCK);
typedef int32_t BlockOfInts VECTOR(BLOCK);
typedef int8_t BlockOfBytes VECTOR(BLOCK);

// A root and a division are slow and follow one another, so one register holds those of several blocks.
enum { GROUP = 8 };

INLINE Floats larger(Floats a, Floats b) { return a > b ? a : b; }

// Each block's step, or NaN. Lanes past the count mean nothing.
INLINE Floats steps_of(const float *x, int count) {
  typedef float FourFloats VECTOR(4);
  typedef int32_t FourInts VECTOR(4);
  union { FourFloats of_block[GROUP]; BlockOfFloats all; } squares = {.all = 0};
  union { FourInts of_block[GROUP]; BlockOfInts all; } magnitudes = {.all = 0};
  for (int block = 0; block < count; block++) {
    Floats sums = 0;
    Ints most = 0;
    UNROLLED for (int i = 0; i < BLOCK; i += 8) {
      Floats values = *(const Floats *)(x + block * BLOCK + i);
      sums += values * values;
      // Without their signs, floats are in the order of their bits.
      most = __builtin_elementwise_max(most, (Ints)values & INT32_MAX);
    }
    squares.of_block[block] = sums.lo + sums.hi;
    magnitudes.of_block[block] = __builtin_elementwise_max(most.lo, most.hi);
  }
  __auto_type lanes = squares.all.even + squares.all.odd;
  __auto_type pairs = __builtin_elementwise_max(magnitudes.all.even, magnitudes.all.odd);
  Floats largest = (Floats)__builtin_elementwise_max(pairs.even, pairs.odd);
  Floats norm = __builtin_elementwise_sqrt(larger(lanes.even, lanes.odd));
  Floats steps = larger(larger(largest * (1 / 127.0f), norm * (1 / 252.0f)), 0x1p-60f);
  Ints is_finite = (lanes.even < __builtin_inff()) & (lanes.odd < __builtin_inff());
  return is_finite ? steps : __builtin_nanf("");
}

INLINE void round_block(const float *x, float step, float inverse, InputBlock *out) {
  // Adding this rounds to a whole number, and leaves it in the lowest 16 bits.
  BlockOfInts codes = (BlockOfInts)(*(const BlockOfFloats *)x * inverse + 0x1.8p23f);
  *(BlockOfBytes *)out->quads = __builtin_convertvector(codes, BlockOfBytes);
  out->scale = step;

  typedef uint32_t Sums VECTOR(8);
  Sums eights = ((Sums)codes.lo.lo + (Sums)codes.lo.hi) + ((Sums)codes.hi.lo + (Sums)codes.hi.hi);
  __auto_type fours = eights.lo + eights.hi;
  int32_t first = (int16_t)(fours.x + fours.y) * -WEIGHT_OFFSET, second = (int16_t)(fours.z + fours.w) * -WEIGHT_OFFSET;
  out->lane_corrections = (uint16_t)first | (uint32_t)second << 16;
  out->correction = first + second;
}

void quantize(const float *x, int x_at, int blocks, int32_t *inputs, int inputs_at) {
  InputBlock *out = (InputBlock *)(inputs + inputs_at);
  for (x += x_at; blocks > 0; blocks -= GROUP) {
    int count = blocks < GROUP ? blocks : GROUP;
    union { Floats all; float of_block[GROUP]; } steps = {steps_of(x, count)}, inverses = {1 / steps.all};
    for (int block = 0; block < count; block++, x += BLOCK, out++) {
      read_ahead(x, BLOCK * sizeof *x);
      round_block(x, steps.of_block[block], inverses.of_block[block], out);
    }
  }
}
