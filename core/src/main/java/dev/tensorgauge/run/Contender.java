package dev.tensorgauge.run;

import dev.tensorgauge.internal.Require;
import dev.tensorgauge.model.Model;
import dev.tensorgauge.model.ModelRecipe;
import dev.tensorgauge.model.Precision;
import dev.tensorgauge.model.Variant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One side of a comparison: a model, its variant, and for a live gate the JVM that it runs in. Immutable. */
public final class Contender {
    private final String name;
    private final @Nullable Model model;
    private final @Nullable ModelRecipe recipe;
    private final Variant variant;
    private final @Nullable ForkOptions jvm;

    private Contender(
            String name,
            @Nullable Model model,
            @Nullable ModelRecipe recipe,
            Variant variant,
            @Nullable ForkOptions jvm) {
        this.name = name;
        this.model = model;
        this.recipe = recipe;
        this.variant = variant;
        this.jvm = jvm;
    }

    public static Contender of(Model model) {
        return new Contender(model.name(), model, model.recipe().orElse(null), Variant.DEFAULT, null);
    }

    /** A model that only its own JVM builds, so that its classes need not be on this one's class path. */
    public static Contender of(ModelRecipe recipe, ForkOptions jvm) {
        return new Contender(recipe.factory(), null, recipe, Variant.DEFAULT, jvm);
    }

    public Contender named(String name) {
        return new Contender(Require.named(name, "the contender's name"), model, recipe, variant, jvm);
    }

    public Contender withVariant(Variant variant) {
        return new Contender(name, model, recipe, variant, jvm);
    }

    public Contender withPrecision(Precision precision) {
        return withVariant(variant.withPrecision(precision));
    }

    /** Runs it in fresh JVMs started so, such as with one build's class path. */
    public Contender withJvm(ForkOptions jvm) {
        return new Contender(name, model, recipe, variant, jvm);
    }

    public String label() {
        return (name + " " + variant).strip();
    }

    public Optional<Model> model() {
        return Optional.ofNullable(model);
    }

    public Optional<ModelRecipe> recipe() {
        return Optional.ofNullable(recipe);
    }

    public Variant variant() {
        return variant;
    }

    public Optional<ForkOptions> jvm() {
        return Optional.ofNullable(jvm);
    }
}
