// What all the kernels share. Java checks every bound before a call, and tools/build-native.sh compiles them.
#pragma once
#include <stdint.h>

#define INLINE static inline __attribute__((always_inline))
#define UNROLLED _Pragma("clang loop unroll(full)")
#define VECTOR(lanes) __attribute__((ext_vector_type(lanes), aligned(1)))

enum { BLOCK = 32, PANEL = 64, LINE_BYTES = 64, INT8_WINDOW = 16384, INT4_WINDOW = 8192 };

// Zen 3 gives one core more from memory as two streams. Zen 5 gives most as one that is fetched far ahead.
#ifdef __AVX512F__
enum { STREAMS = 1, BYTES_READ_AHEAD = 16384 };
#else
enum { STREAMS = 2, BYTES_READ_AHEAD = 1024 };
#endif

// The hardware stops reading ahead at the end of each page. A prefetch never faults, so it may pass the array's end.
INLINE void read_ahead(const void *at, unsigned bytes) {
  UNROLLED for (unsigned i = 0; i < bytes; i += LINE_BYTES) __builtin_prefetch((const char *)at + BYTES_READ_AHEAD + i);
}

// For two streams: while a window is read, the next one is fetched as its two halves in turn.
INLINE void read_ahead_in_streams(const void *at, unsigned bytes, const uintptr_t window) {
  if (STREAMS == 1) read_ahead(at, bytes);
  UNROLLED for (unsigned i = 0; STREAMS == 2 && i < bytes; i += LINE_BYTES) {
    uintptr_t ahead = (uintptr_t)at + i + window, line = ahead % window / LINE_BYTES;
    __builtin_prefetch((const char *)(ahead - ahead % window + line % 2 * (window / 2) + line / 2 * LINE_BYTES));
  }
}
