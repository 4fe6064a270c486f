package dev.millrace.bulk.output;

import dev.millrace.api.config.ComponentType;
import dev.millrace.api.load.Data;
import dev.millrace.api.load.Output;
import java.util.List;
import java.util.Optional;

/** Discards rows. */
public final class NullOutput implements Output {
    public static final ComponentType<Output> TYPE = new ComponentType<>(
            Output.class, List.of("null"), "Discards rows.", List.of(), options -> new NullOutput());

    @Override
    public Load begin(Job job) {
        return task -> page -> () -> {};
    }

    @Override
    public Optional<String> whyNotRemote(boolean sharesDisk) {
        return Optional.empty();
    }

    @Override
    public Load attach(Job job, Data shared) {
        return begin(job);
    }
}
