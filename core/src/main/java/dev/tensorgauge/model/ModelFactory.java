package dev.tensorgauge.model;

import java.util.List;

/** Builds a model in a fresh JVM. Implement it in a public class with a public constructor that takes nothing. */
public interface ModelFactory {
    Model create(List<String> arguments) throws Exception;
}
