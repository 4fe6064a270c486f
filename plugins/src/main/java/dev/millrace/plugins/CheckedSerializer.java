package dev.millrace.plugins;

import dev.millrace.api.Batch;
import dev.millrace.api.Context;
import dev.millrace.api.HeaderValues;
import dev.millrace.api.config.ComponentType;
import dev.millrace.api.sink.Serializer;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Refuses a user's serializer that overrides a method by its name in Millrace 0.1. Such a class still links, but the method
 * is never called, so an encoder that buffers would lose events without a word.
 */
record CheckedSerializer(Serializer serializer) implements Serializer {
    private static final Set<String> FORMER_NAMES = Set.of("cut", "screen", "kinds");

    /** Wraps a serializer's type, and returns any other as it is. */
    static ComponentType<?> wrap(ComponentType<?> type) {
        return type.kind() != Serializer.class
                ? type
                : new ComponentType<>(
                        Serializer.class,
                        type.names(),
                        type.about(),
                        type.settings(),
                        type.factory().andThen(made -> new CheckedSerializer((Serializer) made)));
    }

    @Override
    public Encoder open(OutputStream out, Context context) throws IOException {
        Encoder encoder = serializer.open(out, context);
        if (Stream.of(serializer, encoder)
                .flatMap(part -> Stream.of(part.getClass().getMethods()))
                .anyMatch(method -> FORMER_NAMES.contains(method.getName()))) {
            throw new IOException(serializer.getClass().getName()
                    + " was written for Millrace 0.1; rename its methods as CHANGELOG.md says, and compile it again");
        }
        return encoder;
    }

    @Override
    public Batch rejectInvalid(Batch batch, Context context) throws IOException {
        return serializer.rejectInvalid(batch, context);
    }

    @Override
    public HeaderValues schemaKeys(Batch valid) {
        return serializer.schemaKeys(valid);
    }
}
