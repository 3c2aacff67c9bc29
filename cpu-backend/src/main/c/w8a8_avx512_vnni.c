// A register of AVX-512 holds a whole strip, so a tile reads two of them.
#include <immintrin.h>

#include "w8a8.h"

#define MULTIPLY multiply_avx512_vnni
enum { LANES = 16, TILE_ROWS = 6, TILE_VECTORS = 2 };
typedef int32_t Ints VECTOR(LANES);

INLINE Ints first_dots(const InputBlock *input) { return input->correction; }

INLINE Ints add_quads(Ints dots, Ints w, Ints x) {
  return (Ints)_mm512_dpbusd_epi32((__m512i)dots, (__m512i)w, (__m512i)x);
}

INLINE Ints final_dots(Ints dots) { return dots; }

#include "w8a8_multiply.h"
