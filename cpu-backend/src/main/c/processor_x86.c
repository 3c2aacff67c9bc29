// Asks the processor what it has. This file alone is compiled for every x86-64.
#include <cpuid.h>

// The system must also save the wide registers, which XCR0 tells.
enum { SAVES_256_BITS = 0x06, SAVES_512_BITS = 0xe6 };

static int saves(unsigned registers) {
  unsigned low, high;
  __asm__ volatile("xgetbv" : "=a"(low), "=d"(high) : "c"(0));
  return (low & registers) == registers;
}

int has_avx2(void) {
  unsigned a, b, c, d, needed = bit_OSXSAVE | bit_FMA | bit_F16C;
  return __get_cpuid(1, &a, &b, &c, &d) && (c & needed) == needed && saves(SAVES_256_BITS) &&
         __get_cpuid_count(7, 0, &a, &b, &c, &d) && (b & bit_AVX2);
}

int has_avx_vnni(void) {
  unsigned a, b, c, d;
  return has_avx2() && __get_cpuid_count(7, 1, &a, &b, &c, &d) && (a & bit_AVXVNNI);
}

int has_avx512(void) {
  unsigned a, b, c, d;
  return has_avx2() && saves(SAVES_512_BITS) && __get_cpuid_count(7, 0, &a, &b, &c, &d) && (b & bit_AVX512F) &&
         (b & bit_AVX512BW);
}

int has_avx512_vnni(void) {
  unsigned a, b, c, d;
  return has_avx512() && __get_cpuid_count(7, 0, &a, &b, &c, &d) && (c & bit_AVX512VNNI);
}
