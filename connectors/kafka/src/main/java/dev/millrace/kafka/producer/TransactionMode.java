package dev.millrace.kafka.producer;

import dev.millrace.api.config.Setting;
import dev.millrace.api.config.ValueType;
import java.io.IOException;
import java.util.Locale;

/** Whether a producer writes in transactions. */
public enum TransactionMode {
    AUTO,
    REQUIRED,
    OFF;

    /** Declares the setting that chooses the mode. */
    public static Setting<TransactionMode> setting(String key) {
        ValueType<TransactionMode> names = ValueType.oneOf(TransactionMode.class);
        // YAML reads a bare "off" as false.
        ValueType<TransactionMode> type = new ValueType<>(
                names.name(),
                text -> text.equals("false") ? OFF : names.parser().apply(text));
        return Setting.of(
                        key,
                        type,
                        "Whether to write in transactions. Where the cluster or the producer's settings rule them out, `auto` goes on without them and says so, and `required` fails.")
                .byDefault(AUTO);
    }

    /** Returns the warning with which to go on without transactions, or throws if they are required. */
    String fallBack(RefusedException refusal) throws IOException {
        if (this == REQUIRED) {
            throw new IOException("transactions are required, but " + refusal.getMessage());
        }
        return "it writes without transactions, so events may repeat, since " + refusal.getMessage();
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
