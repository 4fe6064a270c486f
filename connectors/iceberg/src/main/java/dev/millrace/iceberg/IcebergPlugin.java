package dev.millrace.iceberg;

import dev.millrace.api.config.ComponentType;
import dev.millrace.api.config.Plugin;
import dev.millrace.api.load.Input;
import dev.millrace.api.load.Output;
import dev.millrace.api.sink.Finisher;
import dev.millrace.api.sink.Sink;
import dev.millrace.iceberg.load.LoadSettings;
import dev.millrace.iceberg.sink.SinkSettings;
import java.util.List;

/** The Iceberg sink, input and output. */
public final class IcebergPlugin implements Plugin {
    @Override
    public boolean offers(Class<?> kind) {
        return kind == Sink.class || kind == Finisher.class || kind == Input.class || kind == Output.class;
    }

    @Override
    public List<ComponentType<?>> types() {
        return List.of(SinkSettings.TYPE, SinkSettings.FINISHER, LoadSettings.INPUT, LoadSettings.OUTPUT);
    }
}
