package dev.tensorgauge.monitor;

import jdk.jfr.Category;
import jdk.jfr.Event;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.StackTrace;
import jdk.jfr.Timespan;

/** JFR events. Each is committed as its span ends, and carries the span's length. */
final class FlightRecorderSink implements Sink {
    @Override
    public void accept(TrainingEvent event) {
        if (event instanceof TrainingEvent.Step step) {
            span(event, TrainingMonitor.STEP, step.durationNanos());
        } else if (event instanceof TrainingEvent.SectionTime section) {
            span(event, section.label(), section.durationNanos());
        } else if (event instanceof TrainingEvent.Metric metric) {
            value(event, metric.key(), metric.value());
        } else if (event instanceof TrainingEvent.Resources resources) {
            resources.resources().asSeries().forEach((key, value) -> value(event, "resources/" + key, value));
        }
    }

    private static void span(TrainingEvent source, String label, long nanos) {
        SectionEvent event = new SectionEvent();
        event.step = source.step();
        event.label = label;
        event.elapsed = nanos;
        event.commit();
    }

    private static void value(TrainingEvent source, String key, double value) {
        MetricEvent event = new MetricEvent();
        event.step = source.step();
        event.key = key;
        event.value = value;
        event.commit();
    }

    @Name("dev.tensorgauge.Section")
    @Label("Training Section")
    @Category("Tensorgauge")
    @StackTrace(false)
    static final class SectionEvent extends Event {
        long step;
        String label = "";

        @Timespan
        long elapsed;
    }

    @Name("dev.tensorgauge.Metric")
    @Label("Training Metric")
    @Category("Tensorgauge")
    @StackTrace(false)
    static final class MetricEvent extends Event {
        long step;
        String key = "";
        double value;
    }
}
