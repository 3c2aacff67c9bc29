package dev.tensorgauge.engine.train;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;

/** Values by nested name, as a model's parameters are usually kept. Immutable. */
public sealed interface Tree<T> {
    /** One value. */
    record Leaf<T>(T value) implements Tree<T> {}

    /** Named subtrees, in the order of their names. */
    record Branch<T>(SortedMap<String, Tree<T>> children) implements Tree<T> {
        public Branch {
            children = Collections.unmodifiableSortedMap(new TreeMap<>(children));
        }
    }

    static <T> Tree<T> leaf(T value) {
        return new Leaf<>(value);
    }

    static <T> Tree<T> of(Map<String, Tree<T>> children) {
        return new Branch<>(new TreeMap<>(children));
    }

    /** The value at a path of names. */
    default T get(String... path) {
        Tree<T> tree = this;
        for (String name : path) {
            Tree<T> child = tree instanceof Branch<T> branch ? branch.children().get(name) : null;
            if (child == null) {
                throw new IllegalArgumentException(
                        "the tree has no " + String.join(".", path) + "; check the name '" + name + "'");
            }
            tree = child;
        }
        if (tree instanceof Leaf<T> leaf) {
            return leaf.value();
        }
        throw new IllegalArgumentException(String.join(".", path) + " is a branch; give the path of a leaf");
    }

    /** A tree of the same form, with the leaves mapped in the order of {@link #leaves}. */
    default <U> Tree<U> map(Function<T, U> function) {
        return switch (this) {
            case Leaf<T> leaf -> new Leaf<>(function.apply(leaf.value()));
            case Branch<T> branch -> {
                SortedMap<String, Tree<U>> mapped = new TreeMap<>();
                branch.children().forEach((name, child) -> mapped.put(name, child.map(function)));
                yield new Branch<>(mapped);
            }
        };
    }

    default List<T> leaves() {
        List<T> leaves = new ArrayList<>();
        collect(leaves);
        return leaves;
    }

    private void collect(List<T> leaves) {
        switch (this) {
            case Leaf<T> leaf -> leaves.add(leaf.value());
            case Branch<T> branch -> branch.children().values().forEach(child -> child.collect(leaves));
        }
    }
}
