package dev.tensorgauge.model;

import dev.tensorgauge.internal.PrecisionMenu;
import dev.tensorgauge.internal.Require;
import dev.tensorgauge.internal.Sha256;
import dev.tensorgauge.profile.LoadProfile;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Several models that stand for the precisions of one. */
final class PrecisionVariants implements Model, PrecisionMenu {
    private final String name;
    private final SortedMap<Precision, Model> models = new TreeMap<>(Comparator.comparing(Precision::name));

    PrecisionVariants(String name, Map<Precision, ? extends Model> models) {
        this.name = Require.named(name, "the model's name");
        Require.axis(List.copyOf(models.keySet()), "precision");
        this.models.putAll(models);
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public Set<Axis> axes() {
        Set<Axis> shared = EnumSet.allOf(Axis.class);
        models.values().forEach(model -> shared.retainAll(model.axes()));
        shared.add(Axis.PRECISION);
        return shared;
    }

    @Override
    public List<Precision> precisions() {
        return Stream.concat(Stream.of(precisionOf(Variant.DEFAULT)), models.keySet().stream())
                .distinct()
                .toList();
    }

    @Override
    public Optional<Skill> skill() {
        return modelFor(Variant.DEFAULT).skill();
    }

    @Override
    public Optional<ModelOrigin> origin() {
        List<ModelOrigin> origins = models.values().stream()
                .flatMap(model -> model.origin().stream())
                .toList();
        List<String> hashes = origins.stream()
                .flatMap(origin -> Stream.ofNullable(origin.weightsSha256()))
                .toList();
        return origins.stream()
                .findFirst()
                .map(first -> new ModelOrigin(
                        first.revision(), hashes.isEmpty() ? null : Sha256.combined(hashes), first.inputsSha256()));
    }

    /** The one that asks most care of a run. */
    @Override
    public Optional<Server> server() {
        return models.values().stream()
                .flatMap(model -> model.server().stream())
                .min(Comparator.comparing(server -> server.isLocal() || server.isCapped()));
    }

    @Override
    public boolean isMenu() {
        return true;
    }

    @Override
    public boolean takesSequenceLength() {
        return modelFor(Variant.DEFAULT).takesSequenceLength();
    }

    @Override
    public boolean profilesOnACopy() {
        return models.values().stream().anyMatch(Model::profilesOnACopy);
    }

    @Override
    public Variant complete(Variant variant) {
        return modelFor(variant).complete(variant.withPrecision(precisionOf(variant)));
    }

    @Override
    public Shape complete(Shape shape) {
        return modelFor(Variant.DEFAULT).complete(shape);
    }

    @Override
    public List<String> fallbacks(Variant asked) {
        return modelFor(asked).fallbacks(asked);
    }

    @Override
    public void check(Variant variant, Shape shape) {
        modelFor(variant).check(variant, shape);
    }

    @Override
    public LoadedModel load(Variant variant, LoadProfile profile) throws Exception {
        return modelFor(variant).load(variant, profile);
    }

    private Precision precisionOf(Variant variant) {
        Precision usual = models.containsKey(Precision.FP32) ? Precision.FP32 : models.firstKey();
        return Objects.requireNonNullElse(variant.precision(), usual);
    }

    private Model modelFor(Variant variant) {
        Model model = models.get(precisionOf(variant));
        if (model == null) {
            throw new IllegalArgumentException(
                    name + " has no precision " + variant.precision() + "; use one of " + models.keySet());
        }
        return model;
    }
}
