package dev.millrace.bulk.output;

import dev.millrace.api.config.ComponentType;
import dev.millrace.api.load.Output;
import java.util.List;

/** Discards rows. */
public final class NullOutput {
    public static final ComponentType<Output> TYPE = new ComponentType<>(
            Output.class, List.of("null"), "Discards rows.", List.of(), options -> job -> task -> page -> () -> {});

    private NullOutput() {}
}
