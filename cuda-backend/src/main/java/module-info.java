/** Runs tensor ops on an NVIDIA GPU, and shows that GPU to the profilers. */
module dev.tensorgauge.cuda {
    requires transitive dev.tensorgauge.engine;
    requires static org.jspecify;

    exports dev.tensorgauge.cuda;

    provides dev.tensorgauge.engine.backend.BackendProvider with
            dev.tensorgauge.cuda.CudaProvider;
    provides dev.tensorgauge.profile.DeviceProbe with
            dev.tensorgauge.cuda.CudaProbe;
}
