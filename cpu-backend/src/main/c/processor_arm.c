// Asks Linux what the processor has, through whichever C library the JVM has loaded.
unsigned long getauxval(unsigned long type);

enum { AT_HWCAP = 16, HWCAP_ASIMDDP = 1 << 20 };

int has_neon_dot(void) { return (getauxval(AT_HWCAP) & HWCAP_ASIMDDP) != 0; }
