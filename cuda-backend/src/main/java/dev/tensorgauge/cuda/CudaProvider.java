package dev.tensorgauge.cuda;

import dev.tensorgauge.engine.backend.Backend;
import dev.tensorgauge.engine.backend.BackendProvider;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** Offers the CUDA backend, as "cuda" for the first GPU or "cuda:1" for another. */
public final class CudaProvider implements BackendProvider {
    // Not looked for until it is asked about, so that a run on the CPU never loads the driver.
    private final Supplier<Installation> installation;
    private final int ordinal;
    private final Tuning tuning;

    public CudaProvider() {
        this(Installation::current, 0, Tuning.USUAL);
    }

    CudaProvider(Supplier<Installation> installation, int ordinal, Tuning tuning) {
        this.tuning = tuning;
        this.installation = installation;
        this.ordinal = ordinal;
    }

    @Override
    public String name() {
        return "cuda";
    }

    @Override
    public boolean isAccelerator() {
        return true;
    }

    @Override
    public BackendProvider onDevice(int ordinal) {
        return new CudaProvider(installation, ordinal, tuning);
    }

    @Override
    public Optional<String> whyUnavailable() {
        return installation.get().whyUnusable(ordinal);
    }

    @Override
    public Backend open(int threads) {
        whyUnavailable().ifPresent(why -> {
            throw new IllegalArgumentException("backend 'cuda' can't run here: " + why);
        });
        Installation found = installation.get();
        return new CudaBackend(
                found.gpus().get(ordinal),
                found.library(Api.CUBLAS).orElseThrow(),
                new CudaProbe(found, ordinal),
                tuning);
    }

    @Override
    public List<String> diagnose() {
        return installation.get().describe();
    }
}
