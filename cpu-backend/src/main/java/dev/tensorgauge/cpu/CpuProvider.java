package dev.tensorgauge.cpu;

import dev.tensorgauge.engine.backend.Backend;
import dev.tensorgauge.engine.backend.BackendProvider;
import dev.tensorgauge.internal.Jvm;
import dev.tensorgauge.internal.Require;
import java.util.List;
import java.util.Optional;

/** Offers the CPU backend, which runs everywhere. */
public final class CpuProvider implements BackendProvider {
    @Override
    public String name() {
        return "cpu";
    }

    @Override
    public Optional<String> whyUnavailable() {
        return Optional.empty();
    }

    @Override
    public Backend open(int threads) {
        return new CpuBackend(KernelChoice.current(), Require.atLeast(1, threads, "thread count"));
    }

    @Override
    public List<String> diagnose() {
        KernelChoice choice = KernelChoice.current();
        RowKernelChoice rows = RowKernelChoice.current();
        IntegerKernelChoice integers = IntegerKernelChoice.current();
        return List.of(
                "compute: " + choice.compute(),
                "Vector API module: " + (KernelChoice.hasVectorModule() ? "present" : "missing"),
                "optimizing compiler (C2): "
                        + Jvm.flagThatStopsC2().map(flag -> "off, by " + flag).orElse("on"),
                "fused multiply-add: "
                        + Jvm.option("UseFMA")
                                .map(on -> on.equals("true") ? "on" : "off")
                                .orElse("unknown"),
                "integer kernels: " + integers.compute()
                        + (integers.fallback() == null ? "" : "; " + integers.fallback()),
                "decode kernel: " + rows.name() + (rows.whyJava() == null ? "" : ", because " + rows.whyJava()),
                "default threads: " + Runtime.getRuntime().availableProcessors(),
                choice.fallback() == null ? "fallback: none" : "fallback: " + choice.fallback());
    }
}
