package dev.tensorgauge.internal;

/** The beta distribution, from which Student's t and the binomial bounds follow. */
public final class Beta {
    private static final double TINY = 1e-300;

    private Beta() {}

    public static double cdf(double x, double a, double b) {
        if (x <= 0 || x >= 1) {
            return x <= 0 ? 0 : 1;
        }
        double scale = Math.exp(a * Math.log(x) + b * Math.log1p(-x) + logGamma(a + b) - logGamma(a) - logGamma(b));
        // The fraction converges fast only left of the mean; symmetry serves the other side.
        return x < (a + 1) / (a + b + 2) ? scale / a / fraction(x, a, b) : 1 - scale / b / fraction(1 - x, b, a);
    }

    public static double quantile(double probability, double a, double b) {
        double low = 0;
        double high = 1;
        for (int step = 0; step < 70; step++) {
            double middle = (low + high) / 2;
            if (cdf(middle, a, b) < probability) {
                low = middle;
            } else {
                high = middle;
            }
        }
        return (low + high) / 2;
    }

    /** The continued fraction 1 + d1/(1 + d2/(1 + ...)) of the incomplete beta function, by Lentz's method. */
    private static double fraction(double x, double a, double b) {
        double value = 1;
        double numerators = 1;
        double denominators = 0;
        for (int term = 1; term < 100_000; term++) {
            int m = term / 2;
            double top = term % 2 == 0 ? m * (b - m) : -(a + m) * (a + b + m);
            double d = x * top / ((a + term - 1) * (a + term));
            denominators = 1 / nonZero(1 + d * denominators);
            numerators = nonZero(1 + d / numerators);
            value *= numerators * denominators;
            if (Math.abs(numerators * denominators - 1) < 1e-15) {
                break;
            }
        }
        return value;
    }

    private static double nonZero(double value) {
        return Math.abs(value) < TINY ? TINY : value;
    }

    /** Stirling's series, after stepping up to where it is good to double precision. */
    private static double logGamma(double x) {
        double z = x;
        double product = 1;
        for (; z < 20; z++) {
            product *= z;
        }
        double s = 1 / (z * z);
        double series = (1 / 12.0 - s * (1 / 360.0 - s * (1 / 1260.0 - s / 1680.0))) / z;
        return (z - 0.5) * Math.log(z) - z + 0.5 * Math.log(2 * Math.PI) + series - Math.log(product);
    }
}
