package dev.tensorgauge.monitor;

import java.util.List;

/** A figure over a whole run, in 256 points at most. As the run grows, each point stands for more steps. */
public record Curve(List<Point> points) {
    /** The finite values up to a step, since the point before. */
    public record Point(long step, double mean, double min, double max) {}

    public Curve {
        points = List.copyOf(points);
    }

    static Curve of(List<Level> levels) {
        return new Curve(levels.stream()
                .map(level -> new Point(level.last, level.mean(), level.min, level.max))
                .toList());
    }
}
