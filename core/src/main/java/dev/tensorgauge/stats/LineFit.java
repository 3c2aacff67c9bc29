package dev.tensorgauge.stats;

/**
 * A least-squares line.
 *
 * @param slopeError the slope's standard error; infinite for two points, which leave no way to judge noise
 */
public record LineFit(double slope, double slopeError) {
    public static LineFit of(double[] x, double[] y) {
        if (x.length != y.length || x.length < 2) {
            throw new IllegalArgumentException("got " + x.length + " x and " + y.length
                    + " y values; give two or more of each, as many of one as of the other");
        }
        double meanX = Statistics.mean(x);
        double meanY = Statistics.mean(y);
        double spread = 0;
        double covariance = 0;
        for (int i = 0; i < x.length; i++) {
            spread += (x[i] - meanX) * (x[i] - meanX);
            covariance += (x[i] - meanX) * (y[i] - meanY);
        }
        if (spread == 0) {
            return new LineFit(0, Double.POSITIVE_INFINITY);
        }
        double slope = covariance / spread;
        double residuals = 0;
        for (int i = 0; i < x.length; i++) {
            residuals += Math.pow(y[i] - meanY - slope * (x[i] - meanX), 2);
        }
        double error = x.length == 2 ? Double.POSITIVE_INFINITY : Math.sqrt(residuals / (x.length - 2) / spread);
        return new LineFit(slope, error);
    }
}
