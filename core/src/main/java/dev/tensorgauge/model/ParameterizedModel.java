package dev.tensorgauge.model;

import dev.tensorgauge.internal.Require;
import dev.tensorgauge.profile.LoadProfile;
import java.util.Set;

/** A model that a user's lambda builds from each variant's parameters. */
record ParameterizedModel(String name, Model.Call<Variant, ? extends Model> builder) implements Model {
    ParameterizedModel {
        Require.named(name, "the model's name");
    }

    /** What the built model takes is unknown until it is loaded, and it then refuses texts or generation for itself. */
    @Override
    public Set<Axis> axes() {
        return Set.of(Axis.PARAMETERS, Axis.GENERATION, Axis.TEXTS);
    }

    @Override
    public LoadedModel load(Variant variant, LoadProfile profile) throws Exception {
        Model built = builder.apply(variant);
        return built.load(built.complete(variant), profile);
    }
}
