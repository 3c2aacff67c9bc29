// Makes the calls that RecordingKernels.java wrote down, to each kernel that the processor has, and compares the bits.
// It runs with no operating system. tools/check-emulated.sh loads the calls and the library, and defines their addresses.
#include "../../main/c/w8a8.h"

enum { END, QUANTIZE, MULTIPLY, ROW };
enum { CONSOLE_PORT = 0xe9, POWER_PORT = 0x8900, INPUT_WORDS = sizeof(InputBlock) / 4 };

typedef int Has(void);
typedef void Quantize(const int32_t *x, int x_at, int blocks, int32_t *inputs, int inputs_at);
typedef void Multiply(const int32_t *inputs, int inputs_at, int rows, int blocks, const int32_t *words, int words_at,
                      const int32_t *bias, int bias_at, int has_residual, const int32_t *residual, int32_t *out,
                      int out_at, int stride);
typedef void Row(const int32_t *x, int depth, int encoding, const int32_t *words, int at, int32_t *sums);

Has has_avx2, has_avx_vnni, has_avx512, has_avx512_vnni;
Quantize quantize;
Row multiply_row_avx2, multiply_row_avx512;
Multiply multiply_avx2, multiply_avx_vnni, multiply_avx512_vnni;
extern const int32_t recorded_calls[];
extern int32_t results[];

static void send(uint16_t port, const char *text) {
  while (*text) __asm__ volatile("outb %0, %1" : : "a"(*text++), "d"(port));
}

// An array follows its length.
static const int32_t *after(const int32_t *array) { return array + array[-1] + 1; }

static int is_nan(int32_t bits) { return (bits & INT32_MAX) > 0x7f800000; }

static int quantizes_alike(const int32_t *call, const int32_t *x, const int32_t *expected) {
  quantize(x, call[3], call[2], results, call[4]);
  for (int i = 0; i < call[2] * INPUT_WORDS; i++) {
    int scale = call[4] + i / INPUT_WORDS * INPUT_WORDS + QUADS;
    if (is_nan(expected[scale]) ? !is_nan(results[scale]) : results[call[4] + i] != expected[call[4] + i]) return 0;
  }
  return 1;
}

static void start_from(const int32_t *before) {
  for (int i = 0; i < before[-1]; i++) results[i] = before[i];
}

static int results_are(const int32_t *expected) {
  for (int i = 0; i < expected[-1]; i++) {
    if (is_nan(expected[i]) ? !is_nan(results[i]) : results[i] != expected[i]) return 0;
  }
  return 1;
}

static int multiplies_alike(Multiply *multiply, const int32_t *call, const int32_t *inputs) {
  const int32_t *words = after(inputs), *bias = after(words), *residual = after(bias), *before = after(residual);
  start_from(before);
  multiply(inputs, call[3], call[1], call[2], words, call[4], bias, call[5], residual[-1] > 0, residual, results,
           call[6], call[7]);
  return results_are(after(before));
}

static int decodes_alike(Row *row, const int32_t *call, const int32_t *x) {
  const int32_t *words = after(x), *before = after(words);
  start_from(before);
  row(x, call[1], call[2], words, call[3], results);
  return results_are(after(before));
}

static const int32_t *next(const int32_t *call) {
  for (int arrays = call[0] == QUANTIZE ? 3 : call[0] == ROW ? 5 : 7; arrays > 0; arrays--) call = after(call);
  return call;
}

// Of a kernel of w8a8, or else of one for decoding.
static const char *verdict(Has *has, Multiply *multiply, Row *row) {
  if (!has()) return "absent";
  const char *so_far = "never-called";
  for (const int32_t *call = recorded_calls + 1; call[0] != END; call = next(call)) {
    const int32_t *first = after(call);
    if (call[0] == QUANTIZE) {
      if (!quantizes_alike(call, first, after(first))) return "quantizes-wrongly";
    } else if (call[0] == MULTIPLY && multiply) {
      if (!multiplies_alike(multiply, call, first)) return "multiplies-wrongly";
      so_far = "passed";
    } else if (call[0] == ROW && row) {
      if (!decodes_alike(row, call, first)) return "decodes-wrongly";
      so_far = "passed";
    }
  }
  return so_far;
}

static void tell(const char *name, const char *result) {
  send(CONSOLE_PORT, name);
  send(CONSOLE_PORT, result);
}

void replay(void) {
  tell("\navx2=", verdict(has_avx2, multiply_avx2, 0));
  tell(" avx_vnni=", verdict(has_avx_vnni, multiply_avx_vnni, 0));
  tell(" avx512_vnni=", verdict(has_avx512_vnni, multiply_avx512_vnni, 0));
  tell(" decode_avx2=", verdict(has_avx2, 0, multiply_row_avx2));
  tell(" decode_avx512=", verdict(has_avx512, 0, multiply_row_avx512));
  send(CONSOLE_PORT, "\n");
  send(POWER_PORT, "Shutdown");
}
