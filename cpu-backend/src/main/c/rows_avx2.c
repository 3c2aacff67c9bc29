// One row times an encoded panel, as in decoding. PanelLayout.java defines the layout, and each sum is taken in the
// order of VectorCodes.java, so the bits are the same. What Java lacks is the prefetch, and fp16's widening.
#include <immintrin.h>

#include "kernels.h"

enum { LANES = 8, LINE = 16, SCALE_WORDS = 2 * LINE, VECTORS = PANEL / LANES, INT4_OFFSET = 8 };

// As NativeRowKernel.java numbers them.
enum { FP16, BF16, INT8, INT4 };

typedef int32_t Ints __attribute__((vector_size(32), aligned(4)));
typedef uint32_t Bits __attribute__((vector_size(32), aligned(4)));

// Halves widen in the order in which they lie, where columns j and j + 16 are neighbours.
INLINE int column_of_half(int half) { return half / 32 * 32 + half % 2 * LINE + half % 32 / 2; }

INLINE void halves(const int encoding, const float *x, int depth, const int32_t *words, float *sums) {
  float mingled[PANEL];
  __m256 s[VECTORS];
  for (int i = 0; i < PANEL; i++) mingled[i] = sums[column_of_half(i)];
  UNROLLED for (int v = 0; v < VECTORS; v++) s[v] = _mm256_loadu_ps(mingled + LANES * v);
  for (int k = 0; k < depth; k++, words += 2 * LINE) {
    read_ahead(words, 2 * LINE_BYTES);
    UNROLLED for (int v = 0; v < VECTORS; v++) {
      __m128i raw = _mm_loadu_si128((const __m128i *)words + v);
      __m256 w = encoding == FP16 ? _mm256_cvtph_ps(raw) : (__m256)_mm256_slli_epi32(_mm256_cvtepu16_epi32(raw), 16);
      s[v] = _mm256_fmadd_ps(_mm256_set1_ps(x[k]), w, s[v]);
    }
  }
  UNROLLED for (int v = 0; v < VECTORS; v++) _mm256_storeu_ps(mingled + LANES * v, s[v]);
  for (int i = 0; i < PANEL; i++) sums[column_of_half(i)] = mingled[i];
}

// Vector v of a panel's row is field v / 2 of the words in half v % 2 of a line.
INLINE Bits words_of(const int32_t *line, int v) { return *(const Bits *)(line + v % 2 * LANES); }

INLINE __m256 add_product(float x, Ints codes, __m256 sum) {
  return _mm256_fmadd_ps(_mm256_set1_ps(x), __builtin_convertvector(codes, __m256), sum);
}

INLINE void add_scaled(__m256 dot, const int32_t *block, int v, float *sums) {
  Bits pairs = words_of(block + v / 4 * LINE, v);
  __m256 scales = (__m256)(v / 2 % 2 ? pairs & 0xffff0000 : pairs << 16);
  _mm256_storeu_ps(sums + LANES * v, _mm256_fmadd_ps(dot, scales, _mm256_loadu_ps(sums + LANES * v)));
}

INLINE void int8_block(const float *x, const int32_t *block, float *sums) {
  __m256 s[VECTORS];
  UNROLLED for (int v = 0; v < VECTORS; v++) s[v] = _mm256_setzero_ps();
  for (int k = 0; k < BLOCK; k++) {
    const int32_t *line = block + SCALE_WORDS + k * LINE;
    read_ahead_in_two_streams(line, LINE_BYTES, INT8_WINDOW);
    UNROLLED for (int v = 0; v < VECTORS; v++) {
      s[v] = add_product(x[k], (Ints)(words_of(line, v) << (24 - v / 2 * 8)) >> 24, s[v]);
    }
  }
  UNROLLED for (int v = 0; v < VECTORS; v++) add_scaled(s[v], block, v, sums);
}

// Each field is masked where it lies, and its place value and its offset come off once for the block.
INLINE void int4_block(const float *x, float x_sum, const int32_t *block, float *sums) {
  UNROLLED for (int half = 0; half < 2; half++) {
    __m256 s[4];
    UNROLLED for (int field = 0; field < 4; field++) s[field] = _mm256_setzero_ps();
    _Pragma("clang loop unroll_count(2)") for (int pair = 0; pair < BLOCK / 2; pair++) {
      const int32_t *lines = block + SCALE_WORDS;
      if (pair % 2 == 0) read_ahead_in_two_streams(lines + (half * BLOCK / 2 + pair) * LANES, 1, INT4_WINDOW);
      Bits even = words_of(lines + pair * LINE, half);
      UNROLLED for (int field = 0; field < 4; field++) {
        s[field] = add_product(x[2 * pair], (Ints)(even & (0xfu << 4 * field)), s[field]);
        s[field] = add_product(x[2 * pair + 1], (Ints)((even >> 16) & (0xfu << 4 * field)), s[field]);
      }
    }
    UNROLLED for (int field = 0; field < 4; field++) {
      __m256 place = _mm256_set1_ps(1.0f / (1 << 4 * field));
      add_scaled(_mm256_fmadd_ps(s[field], place, _mm256_set1_ps(-INT4_OFFSET * x_sum)), block, 2 * field + half, sums);
    }
  }
}

void multiply_row(const float *x, int depth, int encoding, const int32_t *words, int at, float *sums) {
  words += at;
  if (encoding == FP16) halves(FP16, x, depth, words, sums);
  if (encoding == BF16) halves(BF16, x, depth, words, sums);
  for (int k = 0; encoding == INT8 && k < depth; k += BLOCK, words += SCALE_WORDS + BLOCK * LINE) {
    read_ahead_in_two_streams(words, 2 * LINE_BYTES, INT8_WINDOW);
    int8_block(x + k, words, sums);
  }
  for (int k = 0; encoding == INT4 && k < depth; k += BLOCK, words += SCALE_WORDS + BLOCK / 2 * LINE) {
    read_ahead_in_two_streams(words, 2 * LINE_BYTES, INT4_WINDOW);
    int4_block(x + k, x[depth + k / BLOCK], words, sums);
  }
}
