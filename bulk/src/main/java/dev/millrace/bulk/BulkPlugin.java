package dev.millrace.bulk;

import dev.millrace.api.config.ComponentType;
import dev.millrace.api.config.Plugin;
import dev.millrace.api.load.Input;
import dev.millrace.api.load.Output;
import dev.millrace.bulk.input.CommandInput;
import dev.millrace.bulk.input.ConfigInput;
import dev.millrace.bulk.input.FileInput;
import dev.millrace.bulk.input.S3Input;
import dev.millrace.bulk.input.StdinInput;
import dev.millrace.bulk.output.CommandOutput;
import dev.millrace.bulk.output.FileOutput;
import dev.millrace.bulk.output.NullOutput;
import dev.millrace.bulk.output.ParquetOutput;
import dev.millrace.bulk.output.S3Output;
import dev.millrace.bulk.output.StdoutOutput;
import java.util.List;

/** The built-in inputs and outputs. */
public final class BulkPlugin implements Plugin {
    @Override
    public boolean offers(Class<?> kind) {
        return kind == Input.class || kind == Output.class;
    }

    @Override
    public List<ComponentType<?>> types() {
        return List.of(
                FileInput.TYPE,
                S3Input.TYPE,
                ConfigInput.TYPE,
                CommandInput.TYPE,
                StdinInput.TYPE,
                FileOutput.TYPE,
                S3Output.TYPE,
                ParquetOutput.TYPE,
                StdoutOutput.TYPE,
                NullOutput.TYPE,
                CommandOutput.TYPE);
    }
}
