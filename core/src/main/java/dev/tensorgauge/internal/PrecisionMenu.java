package dev.tensorgauge.internal;

/** A model that lists its precisions, and yet lets a suite's profile pick among them. */
public interface PrecisionMenu {
    boolean isMenu();

    static boolean isMenu(Object model) {
        return model instanceof PrecisionMenu menu && menu.isMenu();
    }
}
