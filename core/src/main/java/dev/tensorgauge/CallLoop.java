package dev.tensorgauge;

import java.io.IOException;
import java.io.InputStream;
import java.lang.invoke.MethodHandles;
import java.util.Objects;
import java.util.function.DoubleSupplier;
import java.util.function.LongConsumer;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Calls one case of a {@link Microbenchmark} many times, and consumes its results.
 *
 * <p>Each case gets its own copy of this class. In a shared loop the JIT would see several cases at one call site and
 * inline none, which adds nanoseconds to each, and more to some than to others.
 */
final class CallLoop implements LongConsumer {
    private final @Nullable Supplier<?> objects;
    private final @Nullable LongSupplier longs;
    private final @Nullable DoubleSupplier doubles;

    // The compiler must read these afresh for each call. So it needs each result to compare, and can't hoist the case's
    // own reads out of the loop.
    private volatile Object neverReturned = new Object();
    private volatile long unlikely = 0x5DEECE66D1234567L;

    @SuppressWarnings("unused") // Written so that a result escapes now and then, and so must really be allocated.
    private @Nullable Object escaped;

    CallLoop(@Nullable Supplier<?> objects, @Nullable LongSupplier longs, @Nullable DoubleSupplier doubles) {
        this.objects = objects;
        this.longs = longs;
        this.doubles = doubles;
    }

    /** A loop over whichever of the three is not null. */
    static LongConsumer copyFor(
            @Nullable Supplier<?> objects, @Nullable LongSupplier longs, @Nullable DoubleSupplier doubles) {
        try (InputStream bytes = Objects.requireNonNull(CallLoop.class.getResourceAsStream("CallLoop.class"))) {
            Class<?> copy = MethodHandles.lookup()
                    .defineHiddenClass(bytes.readAllBytes(), true)
                    .lookupClass();
            return (LongConsumer) copy.getDeclaredConstructors()[0].newInstance(objects, longs, doubles);
        } catch (IOException | ReflectiveOperationException e) {
            throw new IllegalStateException("could not copy the timing loop", e);
        }
    }

    @Override
    public void accept(long calls) {
        if (objects != null) {
            consume(objects, calls);
        } else if (longs != null) {
            consume(longs, calls);
        } else {
            consume(Objects.requireNonNull(doubles), calls);
        }
    }

    @SuppressWarnings("ReferenceEquality")
    private void consume(Supplier<?> body, long calls) {
        for (long left = calls; left > 0; left--) {
            Object result = body.get();
            if (result == neverReturned || (left & 1023) == 1) {
                escaped = result;
            }
        }
    }

    private void consume(LongSupplier body, long calls) {
        for (long left = calls; left > 0; left--) {
            if (body.getAsLong() == unlikely) {
                escaped = this;
            }
        }
    }

    private void consume(DoubleSupplier body, long calls) {
        for (long left = calls; left > 0; left--) {
            if (Double.doubleToRawLongBits(body.getAsDouble()) == unlikely) {
                escaped = this;
            }
        }
    }
}
