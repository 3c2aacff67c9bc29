package dev.tensorgauge.model;

import dev.tensorgauge.internal.PrecisionMenu;
import dev.tensorgauge.profile.LoadProfile;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** A model that is another in all but what a subclass overrides. */
abstract class ForwardingModel implements Model, PrecisionMenu {
    private final Model model;

    ForwardingModel(Model model) {
        this.model = model;
    }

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
    public List<Precision> precisions() {
        return model.precisions();
    }

    @Override
    public Optional<Skill> skill() {
        return model.skill();
    }

    @Override
    public boolean isMenu() {
        return PrecisionMenu.isMenu(model);
    }

    @Override
    public boolean takesSequenceLength() {
        return model.takesSequenceLength();
    }

    @Override
    public boolean profilesOnACopy() {
        return model.profilesOnACopy();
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
    public List<String> fallbacks(Variant asked) {
        return model.fallbacks(asked);
    }

    @Override
    public void check(Variant variant, Shape shape) {
        model.check(variant, shape);
    }

    @Override
    public Optional<ModelOrigin> origin() {
        return model.origin();
    }

    @Override
    public Optional<Server> server() {
        return model.server();
    }
}
