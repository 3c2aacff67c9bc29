/** Runs tensor ops on the CPU with the Vector API. It exports nothing: the engine finds it as a service. */
module dev.tensorgauge.cpu {
    requires transitive dev.tensorgauge.engine;
    requires java.management;
    requires jdk.incubator.vector;
    requires static org.jspecify;

    provides dev.tensorgauge.engine.backend.BackendProvider with
            dev.tensorgauge.cpu.CpuProvider;
    provides dev.tensorgauge.profile.DeviceProbe with
            dev.tensorgauge.cpu.CpuProbe;
}
