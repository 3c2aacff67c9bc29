// AVX-VNNI has the dot product of bytes in 256 bits, on processors without AVX-512.
#include <immintrin.h>

#include "w8a8.h"

#define MULTIPLY multiply_avx_vnni
enum { LANES = 8, TILE_ROWS = 4, TILE_VECTORS = 2 };
typedef int32_t Ints VECTOR(LANES);

INLINE Ints first_dots(const InputBlock *input) { return input->correction; }

INLINE Ints add_quads(Ints dots, Ints w, Ints x) {
  return (Ints)_mm256_dpbusd_avx_epi32((__m256i)dots, (__m256i)w, (__m256i)x);
}

INLINE Ints final_dots(Ints dots) { return dots; }

#include "w8a8_multiply.h"
