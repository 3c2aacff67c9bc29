// Makes the calls that RecordingKernels.java wrote down, to each kernel that the processor has, and compares the bits.
// It runs with no operating system. tools/check-emulated.sh loads the calls and the library, and defines their addresses.
#include "../../main/c/w8a8.h"

enum { END, QUANTIZE, MULTIPLY, CONSOLE_PORT = 0xe9, POWER_PORT = 0x8900, INPUT_WORDS = sizeof(InputBlock) / 4 };

typedef int Has(void);
typedef void Quantize(const int32_t *x, int x_at, int blocks, int32_t *inputs, int inputs_at);
typedef void Multiply(const int32_t *inputs, int inputs_at, int rows, int blocks, const int32_t *words, int words_at,
                      const int32_t *bias, int bias_at, int has_residual, const int32_t *residual, int32_t *out,
                      int out_at, int stride);

Has has_avx2, has_avx_vnni, has_avx512_vnni;
Quantize quantize;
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

static int multiplies_alike(Multiply *multiply, const int32_t *call, const int32_t *inputs) {
  const int32_t *words = after(inputs), *bias = after(words), *residual = after(bias);
  const int32_t *before = after(residual), *expected = after(before);
  for (int i = 0; i < before[-1]; i++) results[i] = before[i];
  multiply(inputs, call[3], call[1], call[2], words, call[4], bias, call[5], residual[-1] > 0, residual, results, call[6],
           call[7]);
  for (int i = 0; i < expected[-1]; i++) {
    if (is_nan(expected[i]) ? !is_nan(results[i]) : results[i] != expected[i]) return 0;
  }
  return 1;
}

static const char *verdict(Has *has, Multiply *multiply) {
  if (!has()) return "absent";
  const char *so_far = "never-called";
  for (const int32_t *call = recorded_calls + 1; call[0] != END;) {
    const int32_t *first = after(call), *second = after(first);
    if (call[0] == QUANTIZE) {
      if (!quantizes_alike(call, first, second)) return "quantizes-wrongly";
      call = after(second);
    } else {
      if (!multiplies_alike(multiply, call, first)) return "multiplies-wrongly";
      call = after(after(after(after(after(second)))));
      so_far = "passed";
    }
  }
  return so_far;
}

void replay(void) {
  send(CONSOLE_PORT, "\navx2=");
  send(CONSOLE_PORT, verdict(has_avx2, multiply_avx2));
  send(CONSOLE_PORT, " avx_vnni=");
  send(CONSOLE_PORT, verdict(has_avx_vnni, multiply_avx_vnni));
  send(CONSOLE_PORT, " avx512_vnni=");
  send(CONSOLE_PORT, verdict(has_avx512_vnni, multiply_avx512_vnni));
  send(CONSOLE_PORT, "\n");
  send(POWER_PORT, "Shutdown");
}
