package dev.tensorgauge.model;

import dev.tensorgauge.internal.Require;
import java.util.Optional;

/** A model under a name that its user chose. */
final class NamedModel extends ForwardingModel {
    private final String name;
    private final Model model;

    NamedModel(Model model, String name) {
        super(model);
        this.model = model;
        this.name = Require.named(name, "the model's name");
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public Optional<ModelRecipe> recipe() {
        return model.recipe();
    }
}
