package dev.tensorgauge;

import dev.tensorgauge.model.Model;
import dev.tensorgauge.profile.NanoClock;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongToDoubleFunction;

/** A clock that moves only when told to. */
public final class FakeClock implements NanoClock {
    private final AtomicLong now = new AtomicLong(-5_000_000_000L);

    @Override
    public long nanoTime() {
        return now.get();
    }

    @Override
    public void waitUntil(long deadline) {
        now.accumulateAndGet(deadline, Math::max);
    }

    public long advance(long nanos) {
        return now.addAndGet(nanos);
    }

    public long advanceMillis(double millis) {
        return advance(Math.round(millis * 1e6));
    }

    /** A model whose calls take what the function gives for their number, from 0. */
    public Model model(String name, LongToDoubleFunction millisOfCall) {
        AtomicLong calls = new AtomicLong();
        return Model.of(
                name, shape -> shape, shape -> advanceMillis(millisOfCall.applyAsDouble(calls.getAndIncrement())));
    }
}
