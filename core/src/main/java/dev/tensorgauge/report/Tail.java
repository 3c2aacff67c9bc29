package dev.tensorgauge.report;

import java.util.ArrayList;
import java.util.List;

/** How many of the slowest calls met each kind of disturbance. */
public record Tail(int slowest, int gcPause, int compilation, int throttling) {
    /** A sentence for each kind that any of them met. */
    public List<String> findings() {
        List<String> findings = new ArrayList<>();
        describe(findings, gcPause, "a GC pause");
        describe(findings, compilation, "a JIT compilation");
        describe(findings, throttling, "a spell of CPU throttling");
        return findings;
    }

    private void describe(List<String> findings, int count, String what) {
        if (count > 0) {
            findings.add(
                    count + " of the " + slowest + " slowest calls " + (count == 1 ? "overlaps " : "overlap ") + what);
        }
    }
}
