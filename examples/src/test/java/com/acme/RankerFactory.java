package com.acme;

import dev.tensorgauge.model.Model;
import dev.tensorgauge.model.ModelFactory;
import dev.tensorgauge.model.Shape;
import java.util.List;

/** The factory that the docs' snippets name. */
public final class RankerFactory implements ModelFactory {
    @Override
    public Model create(List<String> arguments) {
        return Model.of("ranker", shape -> shape, Shape::hashCode);
    }
}
