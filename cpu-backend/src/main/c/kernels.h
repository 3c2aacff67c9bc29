// What all the kernels share. Java checks every bound before a call, and tools/build-native.sh compiles them.
#pragma once
#include <stdint.h>

#define INLINE static inline __attribute__((always_inline))
#define UNROLLED _Pragma("clang loop unroll(full)")
#define VECTOR(lanes) __attribute__((ext_vector_type(lanes), aligned(1)))

enum { BLOCK = 32, PANEL = 64, LINE_BYTES = 64, BYTES_READ_AHEAD = 1024, INT8_WINDOW = 16384, INT4_WINDOW = 8192 };

// The hardware stops reading ahead at the end of each page. A prefetch never faults, so it may pass the array's end.
INLINE void read_ahead(const void *at, unsigned bytes) {
  UNROLLED for (unsigned i = 0; i < bytes; i += LINE_BYTES) __builtin_prefetch((const char *)at + BYTES_READ_AHEAD + i);
}

// Memory gives one core more as two streams than as one. So while a window is read, the next one is fetched as its two
// halves in turn.
INLINE void read_ahead_in_two_streams(const void *at, unsigned bytes, const uintptr_t window) {
  UNROLLED for (unsigned i = 0; i < bytes; i += LINE_BYTES) {
    uintptr_t ahead = (uintptr_t)at + i + window, line = ahead % window / LINE_BYTES;
    __builtin_prefetch((const char *)(ahead - ahead % window + line % 2 * (window / 2) + line / 2 * LINE_BYTES));
  }
}
