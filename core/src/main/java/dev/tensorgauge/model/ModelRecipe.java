package dev.tensorgauge.model;

import dev.tensorgauge.internal.Require;
import dev.tensorgauge.profile.LoadProfile;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * A model as plain data: the name of a {@link ModelFactory} class, and its arguments.
 *
 * @param jvmFlags flags that suit the model; a fork's other flags come after them, and so overrule them
 */
public record ModelRecipe(String factory, List<String> arguments, List<String> jvmFlags) {
    public ModelRecipe {
        Require.named(factory, "the factory class");
        arguments = List.copyOf(arguments);
        jvmFlags = List.copyOf(jvmFlags);
    }

    public ModelRecipe(String factory, List<String> arguments) {
        this(factory, arguments, List.of());
    }

    /** Builds the model in this JVM. */
    public Model build() {
        ModelFactory instance;
        try {
            ClassLoader loader = Thread.currentThread().getContextClassLoader();
            instance = Class.forName(factory, false, loader)
                    .asSubclass(ModelFactory.class)
                    .getConstructor()
                    .newInstance();
        } catch (ClassNotFoundException e) {
            throw new IllegalArgumentException(
                    "factory class " + factory + " was not found; add it to the class path", e);
        } catch (ReflectiveOperationException | ClassCastException e) {
            throw new IllegalArgumentException(
                    factory + " can't be used as a factory (" + e
                            + "); give a public ModelFactory class with a public constructor that takes nothing",
                    e);
        }
        try {
            return new Built(instance.create(arguments), this);
        } catch (RuntimeException e) {
            throw e;
        } catch (Exception e) {
            throw new IllegalStateException(factory + " failed to build its model: " + e, e);
        }
    }

    private record Built(Model model, ModelRecipe source) implements Model {
        @Override
        public String name() {
            return model.name();
        }

        @Override
        public LoadedModel load(Variant variant, LoadProfile profile) throws Exception {
            return model.load(variant, profile);
        }

        @Override
        public Set<Axis> axes() {
            return model.axes();
        }

        @Override
        public Variant complete(Variant variant) {
            return model.complete(variant);
        }

        @Override
        public Shape complete(Shape shape) {
            return model.complete(shape);
        }

        @Override
        public void check(Variant variant, Shape shape) {
            model.check(variant, shape);
        }

        @Override
        public Optional<ModelRecipe> recipe() {
            return Optional.of(source);
        }
    }
}
