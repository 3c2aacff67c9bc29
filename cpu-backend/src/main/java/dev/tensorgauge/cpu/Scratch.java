package dev.tensorgauge.cpu;

import java.lang.foreign.MemorySegment;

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
    private final MemorySegment wholeOfFirst;
    private final MemorySegment wholeOfSecond;
    private int firstGuess;
    private int secondGuess;

    Scratch(int floats) {
        first = new float[floats + CacheLines.SPARE];
        toFirst = new Destination(first, Kernels.PANEL, null);
        second = new float[floats + CacheLines.SPARE];
        third = new float[floats];
        wholeOfFirst = MemorySegment.ofArray(first);
        wholeOfSecond = MemorySegment.ofArray(second);
    }

    /** Where a task should begin the first panel, if it is to multiply by it. */
    int lineInFirst() {
        firstGuess = after(firstGuess);
        return CacheLines.CAN_BE_FOUND ? CacheLines.firstIn(wholeOfFirst) : firstGuess;
    }

    int lineInSecond() {
        secondGuess = after(secondGuess);
        return CacheLines.CAN_BE_FOUND ? CacheLines.firstIn(wholeOfSecond) : secondGuess;
    }

    /** Guesses go round all the places where a line may begin, so that every instance is right equally often. */
    private static int after(int guess) {
        return (guess + Long.BYTES / Float.BYTES) % PanelLayout.LINE;
    }
}
