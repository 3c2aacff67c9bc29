package dev.tensorgauge.monitor;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Arrays;

/** A sum of finite doubles that doesn't round, at a few nanoseconds for each. Not thread-safe. */
final class ExactDoubleSum {
    // Every double is a whole multiple of 2^-1074. Limb i counts multiples of 2^(32 i) of those.
    private static final int LEAST_EXPONENT = 1074;
    private static final int LIMB_BITS = 32;
    private static final long LIMB_MASK = (1L << LIMB_BITS) - 1;
    private static final int ADDITIONS_WITHOUT_OVERFLOW = 1 << 30;

    private final long[] limbs = new long[66];
    private BigInteger carried = BigInteger.ZERO;
    private int additions;

    void add(double value) {
        int exponent = Math.getExponent(value);
        long fraction = Double.doubleToRawLongBits(value) & ((1L << 52) - 1);
        long significand = exponent < Double.MIN_EXPONENT ? fraction : fraction | 1L << 52;
        int position = Math.max(0, exponent - Double.MIN_EXPONENT);
        int limb = position / LIMB_BITS;
        int shift = position % LIMB_BITS;
        long sign = value < 0 ? -1 : 1;
        long upper = significand >>> (LIMB_BITS - shift);
        limbs[limb] += sign * ((significand << shift) & LIMB_MASK);
        limbs[limb + 1] += sign * (upper & LIMB_MASK);
        limbs[limb + 2] += sign * (upper >>> LIMB_BITS);
        if (++additions == ADDITIONS_WITHOUT_OVERFLOW) {
            carry();
        }
    }

    private void carry() {
        for (int i = 0; i < limbs.length; i++) {
            carried = carried.add(BigInteger.valueOf(limbs[i]).shiftLeft(i * LIMB_BITS));
        }
        Arrays.fill(limbs, 0);
        additions = 0;
    }

    BigDecimal value() {
        carry();
        int zeros = carried.signum() == 0 ? LEAST_EXPONENT : Math.min(LEAST_EXPONENT, carried.getLowestSetBit());
        int places = LEAST_EXPONENT - zeros;
        return new BigDecimal(
                carried.shiftRight(zeros).multiply(BigInteger.valueOf(5).pow(places)), places);
    }
}
