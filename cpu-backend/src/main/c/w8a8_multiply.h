// Multiplies rows of inputs by a panel. Each instruction set includes this, once it has defined:
//
//   MULTIPLY                 the name to export
//   LANES, Ints              a register of 32-bit lanes, with one output in each
//   TILE_ROWS, TILE_VECTORS  a tile's rows, and its registers of outputs for each
//   first_dots(input)        what a block's dot products start from, which undoes the weights' offset
//   add_quads(dots, w, x)    adds to each lane the products of its four bytes of weights and of inputs
//   final_dots(dots)         the dot products, in 32 bits
#include "w8a8.h"

typedef float Floats VECTOR(LANES);
typedef uint32_t Bits VECTOR(LANES);
typedef uint16_t Halves VECTOR(LANES);

enum { TILE_COLUMNS = TILE_VECTORS * LANES, TILE_STRIPS = TILE_COLUMNS / STRIP };

INLINE void read_strip_ahead(const int rows, const WeightBlock *block) {
  if (rows == 1) {
    read_ahead_in_streams(block, sizeof *block, INT8_WINDOW);
  } else {
    read_ahead(block, sizeof *block);
  }
}

// Where a tile's sums start from and go to, as IntegerKernels.java says.
typedef struct {
  const float *bias, *residual;
  float *out;
  long stride;
} Destination;

INLINE Destination moved(Destination to, int row, int column) {
  long by = row * to.stride + column;
  return (Destination){to.bias + column, to.residual ? to.residual + by : 0, to.out + by, to.stride};
}

// With each block, a tile fetches a line from `later` on into the second-level cache, or without it, its own weights.
INLINE void tile(const int rows, const int vectors, const InputBlock *inputs, int blocks, const WeightBlock *strips,
                 Destination to, const char *later) {
  Floats totals[TILE_ROWS][TILE_VECTORS];
  UNROLLED for (int row = 0; row < rows; row++) {
    UNROLLED for (int v = 0; v < vectors; v++) totals[row][v] = *(const Floats *)(to.bias + v * LANES);
    // The rows lie far apart, and have left the cache. They come while the tile multiplies.
    UNROLLED for (int column = 0; column <= vectors * LANES; column += LINE_BYTES / sizeof(float)) {
      __builtin_prefetch(to.out + row * to.stride + column);
      if (to.residual) __builtin_prefetch(to.residual + row * to.stride + column);
    }
  }
  for (int block = 0; block < blocks; block++) {
    const WeightBlock *w[TILE_VECTORS];
    Ints dots[TILE_ROWS][TILE_VECTORS];
    if (later) __builtin_prefetch(later + block * LINE_BYTES, 0, 2);
    UNROLLED for (int v = 0; v < vectors; v++) {
      w[v] = strips + v * LANES / STRIP * blocks + block;
      if (!later && v * LANES % STRIP == 0) read_strip_ahead(rows, w[v]);
      UNROLLED for (int row = 0; row < rows; row++) dots[row][v] = first_dots(inputs + row * blocks + block);
    }
    UNROLLED for (int quad = 0; quad < QUADS; quad++) {
      UNROLLED for (int row = 0; row < rows; row++) {
        Ints x = inputs[row * blocks + block].quads[quad];
        UNROLLED for (int v = 0; v < vectors; v++) {
          dots[row][v] = add_quads(dots[row][v], *(const Ints *)(w[v]->quads[quad] + v * LANES % STRIP), x);
        }
      }
    }
    UNROLLED for (int v = 0; v < vectors; v++) {
      Halves bf16 = *(const Halves *)(w[v]->scales + v * LANES % STRIP);
      Floats scales = (Floats)(__builtin_convertvector(bf16, Bits) << 16);
      UNROLLED for (int row = 0; row < rows; row++) {
        Floats dot = __builtin_convertvector(final_dots(dots[row][v]), Floats);
        totals[row][v] += dot * (scales * inputs[row * blocks + block].scale);
      }
    }
  }
  UNROLLED for (int row = 0; row < rows; row++) {
    UNROLLED for (int v = 0; v < vectors; v++) {
      long at = row * to.stride + v * LANES;
      *(Floats *)(to.out + at) = to.residual ? totals[row][v] + *(const Floats *)(to.residual + at) : totals[row][v];
    }
  }
}

// While the rows go over one tile's strips, the next strips come from memory, a little with each tile. Read by their
// own first tile, they would come more slowly than it multiplies.
void MULTIPLY(const int32_t *inputs, int inputs_at, int rows, int blocks, const int32_t *words, int words_at,
              const float *bias, int bias_at, int has_residual, const float *residual, float *out, int out_at,
              int stride) {
  Destination to = {bias + bias_at, has_residual ? residual + out_at : 0, out + out_at, stride};
  const InputBlock *x = (const InputBlock *)(inputs + inputs_at);
  const WeightBlock *panel = (const WeightBlock *)(words + words_at);
  if (rows == 1) {
    // A lone row waits on memory, so it takes the weights in the order in which they lie.
    for (int strip = 0; strip < PANEL / STRIP; strip++) {
      tile(1, STRIP / LANES, x, blocks, panel + strip * blocks, moved(to, 0, strip * STRIP), 0);
    }
    return;
  }
  for (int column = 0; column < PANEL; column += TILE_COLUMNS) {
    const WeightBlock *w = panel + column / STRIP * blocks;
    const char *later = (const char *)(w + TILE_STRIPS * blocks), *end = (const char *)(w + 2 * TILE_STRIPS * blocks);
    int row = 0;
    if (rows >= TILE_ROWS) {
      tile(TILE_ROWS, TILE_VECTORS, x, blocks, w, moved(to, 0, column), 0);
      for (row = TILE_ROWS; row + TILE_ROWS <= rows; row += TILE_ROWS) {
        tile(TILE_ROWS, TILE_VECTORS, x + row * blocks, blocks, w, moved(to, row, column), later);
        if (later < end) later += blocks * LINE_BYTES;
      }
    }
    UNROLLED for (int rest = 4; rest > 0; rest /= 2) {
      if (rest < TILE_ROWS && row + rest <= rows) {
        tile(rest, TILE_VECTORS, x + row * blocks, blocks, w, moved(to, row, column), row == 0 ? 0 : later);
        row += rest;
      }
    }
  }
}
