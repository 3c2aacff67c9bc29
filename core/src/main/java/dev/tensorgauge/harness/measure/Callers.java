package dev.tensorgauge.harness.measure;

import dev.tensorgauge.harness.plan.RowKey;
import dev.tensorgauge.model.LoadedModel;
import dev.tensorgauge.model.Server;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/** A row's callers. Under load each has a thread of its own; otherwise the one caller uses the worker's. */
final class Callers {
    final List<Caller<?>> all = new ArrayList<>();
    final List<CallerThread> threads = new ArrayList<>();
    final @Nullable Server server;
    private @Nullable TokenLog tokens;

    Callers(LoadedModel model, @Nullable Server server, RowKey key, Context context) throws Exception {
        this.server = server;
        try {
            while (all.size() < (key.traffic() == null ? 1 : key.traffic().callers())) {
                all.add(Caller.open(model, key.shape(), context, all.size(), server != null));
                context.pulse().beat();
            }
        } catch (Throwable failure) {
            close();
            throw failure;
        }
        if (key.traffic() != null) {
            all.forEach(caller -> threads.add(new CallerThread()));
        }
        // The warm-up keeps a log too, so that the JIT compiles the calls as they will be measured.
        beginAfresh();
        if (context.job().replays()) {
            all.forEach(caller -> caller.pool().takeInTurnWith(first().pool()));
        }
    }

    /** Forgets the warm-up, so that every row measures the same inputs however long its warm-up was. */
    void beginAfresh() {
        tokens = first().newTokenLog();
        for (Caller<?> caller : all) {
            caller.pool().rewind();
            caller.logTokensTo(tokens);
        }
    }

    Optional<TokenLog> tokens() {
        return Optional.ofNullable(tokens);
    }

    Caller<?> first() {
        return all.get(0);
    }

    /** Does work on the first caller's thread, while it has one. */
    <T> T asTheFirst(Callable<T> work) throws Exception {
        return threads.isEmpty() || threads.get(0).isEnding()
                ? work.call()
                : threads.get(0).call(work);
    }

    /** Returns false if a call was left behind, which is still using its workload and the model. */
    boolean close() {
        boolean ended = true;
        for (int i = 0; i < all.size(); i++) {
            if (threads.isEmpty() || threads.get(i).end()) {
                all.get(i).close();
            } else {
                ended = false;
            }
        }
        return ended;
    }
}
