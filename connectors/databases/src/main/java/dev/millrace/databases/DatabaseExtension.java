package dev.millrace.databases;

import dev.millrace.records.config.Component;
import dev.millrace.records.config.Extension;
import java.util.List;
import java.util.stream.Stream;

/** An input and an output for each dialect. */
public final class DatabaseExtension implements Extension {
    @Override
    public List<Component<?>> components() {
        return Stream.of(new Postgres(), new MySql())
                .flatMap(dialect ->
                        Stream.<Component<?>>of(TableInput.component(dialect), TableOutput.component(dialect)))
                .toList();
    }
}
