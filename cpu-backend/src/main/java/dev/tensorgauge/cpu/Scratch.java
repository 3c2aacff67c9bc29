package dev.tensorgauge.cpu;

/** One thread's working memory: three panels, and a few single rows. Nothing in it outlasts a task. */
final class Scratch {
    final float[] first;
    final float[] second;
    final float[] third;
    final Destination toFirst;
    final float[] maxima = new float[Kernels.PANEL];
    final float[] sums = new float[Kernels.PANEL];
    final float[] factors = new float[Kernels.PANEL];
    final float[] lanes = new float[Kernels.PANEL];

    Scratch(int floats) {
        first = new float[floats];
        toFirst = new Destination(first, Kernels.PANEL, null);
        second = new float[floats];
        third = new float[floats];
    }
}
