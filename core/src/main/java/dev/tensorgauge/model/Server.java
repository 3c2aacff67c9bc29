package dev.tensorgauge.model;

/**
 * What a run must know of a model that is served by another process. Its rows have no memory figures, which would be the
 * client's, and count their failed requests.
 *
 * @param isLocal whether it is on this machine. A search of any other could run up a bill, and so needs a cap
 * @param isCapped whether its calls throw {@link CapReachedException} once they have used up an allowance
 */
public record Server(boolean isLocal, boolean isCapped) {}
