package dev.tensorgauge.internal;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.databind.PropertyName;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.cfg.MapperConfig;
import com.fasterxml.jackson.databind.introspect.Annotated;
import com.fasterxml.jackson.databind.introspect.AnnotatedConstructor;
import com.fasterxml.jackson.databind.introspect.AnnotatedParameter;
import com.fasterxml.jackson.databind.introspect.JacksonAnnotationIntrospector;
import java.lang.reflect.RecordComponent;
import java.util.Arrays;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Names a record's canonical constructor as its creator, and that one's parameters. Before 2.15, Jackson can't read a
 * record under a naming strategy without being told so.
 */
final class RecordNames extends JacksonAnnotationIntrospector {
    private static final PropertyNamingStrategies.SnakeCaseStrategy SNAKE_CASE =
            new PropertyNamingStrategies.SnakeCaseStrategy();

    @Override
    public JsonCreator.@Nullable Mode findCreatorAnnotation(MapperConfig<?> config, Annotated member) {
        JsonCreator.Mode declared = super.findCreatorAnnotation(config, member);
        return declared == null && isCanonical(member) ? JsonCreator.Mode.PROPERTIES : declared;
    }

    @Override
    public @Nullable PropertyName findNameForDeserialization(Annotated member) {
        PropertyName declared = super.findNameForDeserialization(member);
        if (declared == null && member instanceof AnnotatedParameter parameter && isCanonical(parameter.getOwner())) {
            RecordComponent component = parameter.getDeclaringClass().getRecordComponents()[parameter.getIndex()];
            return PropertyName.construct(SNAKE_CASE.translate(component.getName()));
        }
        return declared;
    }

    private static boolean isCanonical(Annotated member) {
        return member instanceof AnnotatedConstructor constructor
                && constructor.getDeclaringClass().isRecord()
                && Stream.of(constructor.getDeclaringClass().getDeclaredMethods())
                        .noneMatch(method -> method.isAnnotationPresent(JsonCreator.class))
                && Arrays.equals(
                        constructor.getAnnotated().getParameterTypes(),
                        Stream.of(constructor.getDeclaringClass().getRecordComponents())
                                .map(RecordComponent::getType)
                                .toArray());
    }
}
