package dev.tensorgauge.openai;

import dev.tensorgauge.model.CapReachedException;
import org.jspecify.annotations.Nullable;

/** What is left of the caps on requests and tokens. A request holds the most that it could use until it has ended. Thread-safe. */
final class Allowance {
    private final long mostRequests;
    private final long mostTokens;
    private long requests;
    private long tokens;
    private @Nullable String reached;

    Allowance(long mostRequests, long mostTokens) {
        this.mostRequests = mostRequests;
        this.mostTokens = mostTokens;
    }

    /** Once it has refused a request it refuses all, so that a run stops and doesn't go on with its shortest prompts. */
    synchronized void hold(long mostOfTheRequest) {
        if (reached == null && (requests == mostRequests || mostOfTheRequest > mostTokens - tokens)) {
            reached = requests == mostRequests ? mostRequests + " requests" : mostTokens + " tokens";
        }
        if (reached != null) {
            throw new CapReachedException("the cap of " + reached + " is reached; raise it, or measure less");
        }
        requests++;
        tokens += mostOfTheRequest;
    }

    synchronized void settle(long held, long used) {
        tokens += used - held;
    }
}
