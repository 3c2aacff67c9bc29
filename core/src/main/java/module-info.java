/** Measures any Java callable: benchmarks, profilers, statistics and reports. */
module dev.tensorgauge.core {
    requires com.fasterxml.jackson.databind;
    requires de.siegmar.fastcsv;
    requires HdrHistogram;
    requires java.management;
    requires jdk.jfr;
    requires jdk.management;
    requires static org.jspecify;

    exports dev.tensorgauge;
    exports dev.tensorgauge.model;
    exports dev.tensorgauge.monitor;
    exports dev.tensorgauge.profile;
    exports dev.tensorgauge.report;
    exports dev.tensorgauge.run;
    exports dev.tensorgauge.stats;
    exports dev.tensorgauge.hub to
            dev.tensorgauge.engine,
            dev.tensorgauge.onnx;
    exports dev.tensorgauge.text to
            dev.tensorgauge.engine,
            dev.tensorgauge.tokenizers,
            dev.tensorgauge.onnx;
    exports dev.tensorgauge.internal to
            dev.tensorgauge.engine,
            dev.tensorgauge.cpu,
            dev.tensorgauge.cuda,
            dev.tensorgauge.tokenizers,
            dev.tensorgauge.onnx,
            dev.tensorgauge.djl,
            dev.tensorgauge.micrometer,
            dev.tensorgauge.mlflow,
            dev.tensorgauge.openai,
            dev.tensorgauge.spark;

    opens dev.tensorgauge.harness.measure to
            com.fasterxml.jackson.databind;
    opens dev.tensorgauge.harness.plan to
            com.fasterxml.jackson.databind;
    opens dev.tensorgauge.harness.schedule to
            com.fasterxml.jackson.databind;
    opens dev.tensorgauge.harness.worker to
            com.fasterxml.jackson.databind;
    opens dev.tensorgauge.internal to
            com.fasterxml.jackson.databind;
    opens dev.tensorgauge.model to
            com.fasterxml.jackson.databind;
    opens dev.tensorgauge.monitor to
            com.fasterxml.jackson.databind;
    opens dev.tensorgauge.quality to
            com.fasterxml.jackson.databind;
    opens dev.tensorgauge.report to
            com.fasterxml.jackson.databind;
    opens dev.tensorgauge.run to
            com.fasterxml.jackson.databind;
    opens dev.tensorgauge.profile to
            com.fasterxml.jackson.databind;

    uses dev.tensorgauge.model.ModelProvider;
    uses dev.tensorgauge.profile.DeviceProbe;
    uses dev.tensorgauge.report.ReportWriter;
}
