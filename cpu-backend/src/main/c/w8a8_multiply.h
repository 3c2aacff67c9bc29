// Multiplies rows of inputs by a panel. Each instruction set includes this, once it has defined:
//
//   MULTIPLY                 the name to export
//   LANES, Ints              a register of 32-bit lanes, with one output in each
//   TILE_VECTORS             how many registers of outputs a tile has for each row
//   first_dots(input)        what a block's dot products start from, which undoes the weights' offset
//   add_quads(dots, w, x)    adds to each lane the products of its four bytes of weights and of inputs
//   final_dots(dots)         the dot products, in 32 bits
#include "w8a8.h"

typedef float Floats VECTOR(LANES);
typedef uint32_t Bits VECTOR(LANES);
typedef uint16_t Halves VECTOR(LANES);

enum { TILE_ROWS = 4, TILE_COLUMNS = TILE_VECTORS * LANES };

// A lone row waits on memory. A tile of two strips is two streams as it is.
INLINE void read_strip_ahead(const int rows, const WeightBlock *block) {
  if (rows == 1 && TILE_VECTORS * LANES == STRIP) {
    read_ahead_in_two_streams(block, sizeof *block, INT8_WINDOW);
  } else {
    read_ahead(block, sizeof *block);
  }
}

INLINE void tile(const int rows, const InputBlock *inputs, int blocks, const WeightBlock *strips, float *sums,
                 const int reads_ahead) {
  for (int block = 0; block < blocks; block++) {
    const WeightBlock *w[TILE_VECTORS];
    Ints dots[TILE_ROWS][TILE_VECTORS];
    UNROLLED for (int v = 0; v < TILE_VECTORS; v++) {
      w[v] = strips + v * LANES / STRIP * blocks + block;
      if (reads_ahead && v * LANES % STRIP == 0) read_strip_ahead(rows, w[v]);
      UNROLLED for (int row = 0; row < rows; row++) dots[row][v] = first_dots(inputs + row * blocks + block);
    }
    UNROLLED for (int quad = 0; quad < QUADS; quad++) {
      UNROLLED for (int row = 0; row < rows; row++) {
        Ints x = inputs[row * blocks + block].quads[quad];
        UNROLLED for (int v = 0; v < TILE_VECTORS; v++) {
          dots[row][v] = add_quads(dots[row][v], *(const Ints *)(w[v]->quads[quad] + v * LANES % STRIP), x);
        }
      }
    }
    UNROLLED for (int v = 0; v < TILE_VECTORS; v++) {
      Halves bf16 = *(const Halves *)(w[v]->scales + v * LANES % STRIP);
      Floats scales = (Floats)(__builtin_convertvector(bf16, Bits) << 16);
      UNROLLED for (int row = 0; row < rows; row++) {
        Floats dot = __builtin_convertvector(final_dots(dots[row][v]), Floats);
        *(Floats *)(sums + row * PANEL + v * LANES) += dot * (scales * inputs[row * blocks + block].scale);
      }
    }
  }
}

// Weights come from memory for their first tile, and from the cache for the others.
void MULTIPLY(const int32_t *inputs, int inputs_at, int rows, int blocks, const int32_t *words, int words_at,
              float *sums) {
  const InputBlock *x = (const InputBlock *)(inputs + inputs_at);
  for (int column = 0; column < PANEL; column += TILE_COLUMNS) {
    const WeightBlock *w = (const WeightBlock *)(words + words_at) + column / STRIP * blocks;
    int row = 0;
    for (; row + TILE_ROWS <= rows; row += TILE_ROWS) {
      if (row == 0) {
        tile(TILE_ROWS, x, blocks, w, sums + column, 1);
      } else {
        tile(TILE_ROWS, x + row * blocks, blocks, w, sums + row * PANEL + column, 0);
      }
    }
    for (; row < rows; row++) tile(1, x + row * blocks, blocks, w, sums + row * PANEL + column, 1);
  }
}
