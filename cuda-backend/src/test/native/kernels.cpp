// The real kernel source, compiled for the host. g++'s sanitizers turn each access into a call to grid.cpp.
#include <cmath>
#include <utility>

#include "emulator.h"

extern "C" {
extern Dim threadIdx, blockIdx, blockDim, gridDim;
unsigned exchangeInWarp(unsigned value, int laneMask);
void __syncthreads();
}

#define __global__
#define __device__
#define __forceinline__ inline
#define __shared__
#define __align__(bytes)
#define shared (*sharedMemory)

struct alignas(16) float4 {
  float x, y, z, w;
};
struct alignas(16) uint4 {
  unsigned x, y, z, w;
};
struct alignas(8) uint2 {
  unsigned x, y;
};

static int min(int a, int b) { return a < b ? a : b; }
static int max(int a, int b) { return a > b ? a : b; }

static float __uint_as_float(unsigned bits) { return __builtin_bit_cast(float, bits); }
static unsigned __float_as_uint(float value) { return __builtin_bit_cast(unsigned, value); }
static float fromFp16(unsigned short bits) { return __builtin_bit_cast(_Float16, bits); }
static unsigned short toFp16(float value) { return __builtin_bit_cast(unsigned short, _Float16(value)); }
static unsigned __byte_perm(unsigned low, unsigned high, unsigned selectors) {
  unsigned long long bytes = (unsigned long long)high << 32 | low;
  unsigned result = 0;
  for (int i = 0; i < 4; i++) result |= unsigned(bytes >> 8 * (selectors >> 4 * i & 7) & 0xff) << 8 * i;
  return result;
}
inline void __syncwarp() { exchangeInWarp(0, 0); }

// Blocks run one after another here, so these two show nothing about the order of memory on a GPU.
inline void __threadfence() {}
inline unsigned atomicInc(unsigned* count, unsigned limit) {
  return std::exchange(*count, *count >= limit ? 0 : *count + 1);
}

template <class T>
static T __shfl_xor_sync(unsigned lanes, T value, int laneMask) {
  return __builtin_bit_cast(T, exchangeInWarp(__builtin_bit_cast(unsigned, value), lanes == ~0u ? laneMask : -1));
}

#include "kernels.cu"

template <auto kernel>
struct Entry;

template <class... Parameters, void (*kernel)(Parameters...)>
struct Entry<kernel> {
  static constexpr int sizes[] = {sizeof(Parameters)...};

  template <size_t... i>
  __attribute__((no_sanitize("kernel-address"))) static void spread(void** arguments, std::index_sequence<i...>) {
    kernel(*static_cast<Parameters*>(arguments[i])...);
  }

  static void call(void** arguments) { spread(arguments, std::index_sequence_for<Parameters...>{}); }

  static constexpr Kernel named(const char* name) { return {name, sizeof...(Parameters), sizes, call}; }
};

#define ENTRY(name) Entry<name>::named(#name)

extern "C" const Kernel kernelTable[] = {
    ENTRY(decode_rows), ENTRY(gemv_one),    ENTRY(gemv_four),    ENTRY(finish),     ENTRY(swiglu), ENTRY(select_rows),
    ENTRY(normalize),   ENTRY(arg_max),     ENTRY(pool),         ENTRY(rope),       ENTRY(place),  ENTRY(softmax),
    ENTRY(merge_heads), ENTRY(attend_tiles), ENTRY(attend_row),  {}};
