package dev.tensorgauge.cuda;

/**
 * The sizes at which attention changes its method. Tests lower them, so that small shapes take every path.
 *
 * @param leastTensorCoreProducts the multiply-adds from which three more launches repay the use of the tensor cores
 * @param mostScoreBytes how many scores are held at once there; queries beyond that wait for another round
 * @param leastKeysPerSplit the keys that make it worth giving one head another block, in decoding
 */
record Tuning(long leastTensorCoreProducts, long mostScoreBytes, int leastKeysPerSplit) {
    static final Tuning USUAL = new Tuning(1 << 25, 128 << 20, 256);
}
