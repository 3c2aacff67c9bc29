package dev.tensorgauge.examples;

import java.util.random.RandomGenerator;

/** Points on three interleaved spirals, which no straight line separates. */
record Spirals(int batchSize, RandomGenerator random) {
    static final int ARMS = 3;

    record Batch(float[] points, int[] labels) {}

    Batch next() {
        float[] points = new float[2 * batchSize];
        int[] labels = new int[batchSize];
        for (int i = 0; i < batchSize; i++) {
            labels[i] = random.nextInt(ARMS);
            double radius = random.nextDouble(0.2, 2);
            double angle = 2 * Math.PI * labels[i] / ARMS + 2.5 * radius + 0.2 * random.nextGaussian();
            points[2 * i] = (float) (radius * Math.cos(angle));
            points[2 * i + 1] = (float) (radius * Math.sin(angle));
        }
        return new Batch(points, labels);
    }
}
