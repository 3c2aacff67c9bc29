package dev.tensorgauge.engine.graph;

/** A stretch of a graph that runs as one: the nodes from {@code from} up to {@code to}. */
public record Stage(String name, int index, int from, int to) {}
