package dev.millrace.databases;

import dev.millrace.api.config.ComponentType;
import dev.millrace.api.config.Plugin;
import java.util.List;
import java.util.stream.Stream;

/** An input and an output for each dialect. */
public final class DatabasePlugin implements Plugin {
    @Override
    public List<ComponentType<?>> types() {
        return Stream.of(new Postgres(), new MySql())
                .flatMap(dialect ->
                        Stream.<ComponentType<?>>of(TableInput.component(dialect), TableOutput.component(dialect)))
                .toList();
    }
}
