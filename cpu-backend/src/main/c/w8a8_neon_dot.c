// Arm's dot product takes two signed operands. Weights with their offset are at most 127, so they are that too.
#include <arm_neon.h>

#include "w8a8.h"

#define MULTIPLY multiply_neon_dot
enum { LANES = 4, TILE_ROWS = 4, TILE_VECTORS = 4 };
typedef int32_t Ints VECTOR(LANES);

INLINE Ints first_dots(const InputBlock *input) { return input->correction; }

INLINE Ints add_quads(Ints dots, Ints w, Ints x) {
  return (Ints)vdotq_s32((int32x4_t)dots, (int8x16_t)w, (int8x16_t)x);
}

INLINE Ints final_dots(Ints dots) { return dots; }

#include "w8a8_multiply.h"
