package dev.tensorgauge.internal;

/** Student's t distribution. */
public final class StudentT {
    private StudentT() {}

    public static double cdf(double t, double degreesOfFreedom) {
        double tail = Beta.cdf(degreesOfFreedom / (degreesOfFreedom + t * t), degreesOfFreedom / 2, 0.5) / 2;
        return t > 0 ? 1 - tail : tail;
    }

    public static double quantile(double probability, double degreesOfFreedom) {
        double x = Beta.quantile(2 * Math.min(probability, 1 - probability), degreesOfFreedom / 2, 0.5);
        return Math.copySign(Math.sqrt(degreesOfFreedom * (1 - x) / x), probability - 0.5);
    }
}
