package dev.millrace.bulk.output;

import dev.millrace.api.load.Output;
import dev.millrace.records.config.Component;
import java.util.List;

/** Discards rows. */
public final class NullOutput {
    public static final Component<Output> TYPE = new Component<>(
            Output.class, List.of("null"), "Discards rows.", List.of(), options -> job -> task -> page -> () -> {});

    private NullOutput() {}
}
