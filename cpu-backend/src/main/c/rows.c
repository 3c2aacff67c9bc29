// One row times an encoded panel, as in decoding. PanelLayout.java defines the layout, and each sum is taken in the
// order of VectorCodes.java, so the bits are the same. What Java lacks is the prefetch, fp16's widening
// and the integer dot product. It is compiled once for each width of register.
#include <immintrin.h>

#include "kernels.h"

#ifdef __AVX512F__
#define MULTIPLY_ROW multiply_row_avx512
#define DOT_PAIRS(a, b) _mm512_madd_epi16((__m512i)(a), (__m512i)(b))
enum { LANES = 16 };
#else
#define MULTIPLY_ROW multiply_row_avx2
#define DOT_PAIRS(a, b) _mm256_madd_epi16((__m256i)(a), (__m256i)(b))
enum { LANES = 8 };
#endif

enum { LINE = 16, PARTS = LINE / LANES, SCALE_WORDS = 2 * LINE, VECTORS = PANEL / LANES, INT4_OFFSET = 8 };

// As NativeRowKernel.java numbers them.
enum { FP16, BF16, INT8, INT4, ROUNDED_INT4 };

typedef float Floats VECTOR(LANES);
typedef int32_t Ints VECTOR(LANES);
typedef uint32_t Bits VECTOR(LANES);
typedef uint16_t Bf16s VECTOR(LANES);
typedef int16_t Shorts VECTOR(LANES);
typedef _Float16 Fp16s VECTOR(LANES);

INLINE Floats fused(Floats a, Floats b, Floats sum) { return __builtin_elementwise_fma(a, b, sum); }

// Halves widen in the order in which they lie, where columns j and j + 16 are neighbours.
INLINE int column_of_half(int half) { return half / 32 * 32 + half % 2 * LINE + half % 32 / 2; }

INLINE void halves(const int encoding, const float *x, int depth, const int32_t *words, float *sums) {
  float mingled[PANEL];
  Floats s[VECTORS];
  for (int i = 0; i < PANEL; i++) mingled[i] = sums[column_of_half(i)];
  UNROLLED for (int v = 0; v < VECTORS; v++) s[v] = ((Floats *)mingled)[v];
  for (int k = 0; k < depth; k++, words += 2 * LINE) {
    read_ahead(words, 2 * LINE_BYTES);
    UNROLLED for (int v = 0; v < VECTORS; v++) {
      Bf16s raw = ((const Bf16s *)words)[v];
      Floats w = encoding == FP16 ? __builtin_convertvector((Fp16s)raw, Floats)
                                  : (Floats)(__builtin_convertvector(raw, Bits) << 16);
      s[v] = fused(x[k], w, s[v]);
    }
  }
  UNROLLED for (int v = 0; v < VECTORS; v++) ((Floats *)mingled)[v] = s[v];
  for (int i = 0; i < PANEL; i++) sums[column_of_half(i)] = mingled[i];
}

// Vector v of a panel's row is field v / PARTS of the words in part v % PARTS of a line.
INLINE Bits words_of(const int32_t *line, int v) { return *(const Bits *)(line + v % PARTS * LANES); }

INLINE Floats add_product(float x, Ints codes, Floats sum) {
  return fused(x, __builtin_convertvector(codes, Floats), sum);
}

INLINE void add_scaled(Floats dot, const int32_t *block, int v, float *sums) {
  Bits pairs = words_of(block + v / PARTS / 2 * LINE, v);
  Floats scales = (Floats)(v / PARTS % 2 ? pairs & 0xffff0000 : pairs << 16);
  ((Floats *)sums)[v] = fused(dot, scales, ((Floats *)sums)[v]);
}

// Narrow registers keep the shifters busy, so there the load starts up to three bytes early instead. That stays inside
// the block, whose scales come first.
INLINE Ints byte_on_top(const int32_t *line, int v) {
  int bytes = 3 - v / PARTS;
  if (PARTS == 1) return (Ints)(words_of(line, v) << 8 * bytes);
  return *(const Ints *)((const char *)(line + v % PARTS * LANES) - bytes);
}

INLINE void int8_block(const float *x, const int32_t *block, float *sums) {
  Floats s[VECTORS];
  UNROLLED for (int v = 0; v < VECTORS; v++) s[v] = 0;
  for (int k = 0; k < BLOCK; k++) {
    const int32_t *line = block + SCALE_WORDS + k * LINE;
    read_ahead_in_streams(line, LINE_BYTES, INT8_WINDOW);
    UNROLLED for (int v = 0; v < VECTORS; v++) {
      s[v] = add_product(x[k], byte_on_top(line, v) >> 24, s[v]);
    }
  }
  UNROLLED for (int v = 0; v < VECTORS; v++) add_scaled(s[v], block, v, sums);
}

// Each field is masked where it lies, and its place value and its offset come off once for the block.
INLINE void int4_block(const float *x, float x_sum, const int32_t *block, float *sums) {
  UNROLLED for (int part = 0; part < PARTS; part++) {
    Floats s[4];
    UNROLLED for (int field = 0; field < 4; field++) s[field] = 0;
    _Pragma("clang loop unroll_count(2)") for (int pair = 0; pair < BLOCK / 2; pair++) {
      const int32_t *lines = block + SCALE_WORDS;
      if (pair % PARTS == 0) read_ahead_in_streams(lines + (part * BLOCK / 2 + pair) * LANES, 1, INT4_WINDOW);
      Bits even = words_of(lines + pair * LINE, part);
      UNROLLED for (int field = 0; field < 4; field++) {
        s[field] = add_product(x[2 * pair], (Ints)(even & (0xfu << 4 * field)), s[field]);
        s[field] = add_product(x[2 * pair + 1], (Ints)((even >> 16) & (0xfu << 4 * field)), s[field]);
      }
    }
    UNROLLED for (int field = 0; field < 4; field++) {
      float place = 1.0f / (1 << 4 * field);
      add_scaled(fused(s[field], place, -INT4_OFFSET * x_sum), block, PARTS * field + part, sums);
    }
  }
}

// The row is whole steps, as RoundedRow.java leaves it, so no sum is rounded. A word's halves hold an even row and the
// next, which one instruction multiplies and adds.
INLINE void rounded_int4_block(const float *x, float x_sum, float step, const int32_t *block, float *sums) {
  int32_t pairs[BLOCK / 2];
  UNROLLED for (int v = 0; v < BLOCK / LANES; v++) {
    Ints steps = __builtin_convertvector(((const Floats *)x)[v] * (1 / step), Ints);
    ((Shorts *)pairs)[v] = __builtin_convertvector(steps, Shorts);
  }
  Ints s[VECTORS];
  UNROLLED for (int v = 0; v < VECTORS; v++) s[v] = 0;
  _Pragma("clang loop unroll(disable)") for (int pair = 0; pair < BLOCK / 2; pair++) {
    const int32_t *line = block + SCALE_WORDS + pair * LINE;
    read_ahead_in_streams(line, LINE_BYTES, INT4_WINDOW);
    Ints inputs = pairs[pair];
    UNROLLED for (int v = 0; v < VECTORS; v++) {
      int field = v / PARTS;
      s[v] += (Ints)DOT_PAIRS(inputs, (words_of(line, v) >> field / 2 * 8) & (0x000f000fu << field % 2 * 4));
    }
  }
  UNROLLED for (int v = 0; v < VECTORS; v++) {
    float place = v / PARTS % 2 ? step / 16 : step;
    add_scaled(fused(__builtin_convertvector(s[v], Floats), place, -INT4_OFFSET * x_sum), block, v, sums);
  }
}

void MULTIPLY_ROW(const float *x, int depth, int encoding, const int32_t *words, int at, float *sums) {
  words += at;
  if (encoding == FP16) halves(FP16, x, depth, words, sums);
  if (encoding == BF16) halves(BF16, x, depth, words, sums);
  for (int k = 0; encoding == INT8 && k < depth; k += BLOCK, words += SCALE_WORDS + BLOCK * LINE) {
    read_ahead_in_streams(words, 2 * LINE_BYTES, INT8_WINDOW);
    int8_block(x + k, words, sums);
  }
  for (int k = 0; encoding == INT4 && k < depth; k += BLOCK, words += SCALE_WORDS + BLOCK / 2 * LINE) {
    read_ahead_in_streams(words, 2 * LINE_BYTES, INT4_WINDOW);
    int4_block(x + k, x[depth + k / BLOCK], words, sums);
  }
  for (int k = 0; encoding == ROUNDED_INT4 && k < depth; k += BLOCK, words += SCALE_WORDS + BLOCK / 2 * LINE) {
    read_ahead_in_streams(words, 2 * LINE_BYTES, INT4_WINDOW);
    rounded_int4_block(x + k, x[depth + k / BLOCK], x[depth + (depth + k) / BLOCK], words, sums);
  }
}
