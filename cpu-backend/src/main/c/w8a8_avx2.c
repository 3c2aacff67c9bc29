// A block's sums stay in 16 bits, which halves the multiplications: AVX2 needs a second one to widen each product.
// They may wrap on the way, but the norms of the codes are bounded so that each ends in range.
#include <immintrin.h>

#include "w8a8.h"

#define MULTIPLY multiply_avx2
enum { LANES = 8, TILE_ROWS = 4, TILE_VECTORS = 2 };
typedef int32_t Ints VECTOR(LANES);

INLINE Ints first_dots(const InputBlock *input) { return input->lane_corrections; }

INLINE Ints add_quads(Ints dots, Ints w, Ints x) {
  __m256i sums = _mm256_add_epi16((__m256i)dots, _mm256_maddubs_epi16((__m256i)w, (__m256i)x));
  // Or the compiler regroups the sums, and runs out of registers.
  __asm__("" : "+x"(sums));
  return (Ints)sums;
}

INLINE Ints final_dots(Ints dots) { return (Ints)_mm256_madd_epi16((__m256i)dots, _mm256_set1_epi16(1)); }

#include "w8a8_multiply.h"
