package dev.tensorgauge.run;

/** What a model costs to use, in any one currency: by the token for a hosted one, or by the hour for a machine of your own. */
public record Prices(double perMillionInputTokens, double perMillionOutputTokens, double perHour) {
    public Prices {
        for (double price : new double[] {perMillionInputTokens, perMillionOutputTokens, perHour}) {
            if (!(price >= 0) || Double.isInfinite(price)) {
                throw new IllegalArgumentException("a price is " + price + "; use 0 or more");
            }
        }
    }

    public static Prices ofMillionTokens(double input, double output) {
        return new Prices(input, output, 0);
    }

    public static Prices ofAnHour(double price) {
        return new Prices(0, 0, price);
    }
}
