package dev.millrace.databases;

import dev.millrace.api.config.ComponentType;
import dev.millrace.api.config.Plugin;
import java.util.List;
import java.util.stream.Stream;

/** An input and an output for each connector. */
public final class DatabasePlugin implements Plugin {
    @Override
    public List<ComponentType<?>> types() {
        return Stream.<Connector>of(new Postgres(), new MySql(), new JdbcConnector())
                .flatMap(connector ->
                        Stream.<ComponentType<?>>of(TableInput.component(connector), TableOutput.component(connector)))
                .toList();
    }
}
