package dev.millrace.bulk;

import dev.millrace.bulk.input.CommandInput;
import dev.millrace.bulk.input.ConfigInput;
import dev.millrace.bulk.input.FileInput;
import dev.millrace.bulk.output.CommandOutput;
import dev.millrace.bulk.output.FileOutput;
import dev.millrace.bulk.output.NullOutput;
import dev.millrace.bulk.output.StdoutOutput;
import dev.millrace.records.config.Component;
import dev.millrace.records.config.Extension;
import java.util.List;

/** The built-in inputs and outputs. */
public final class BulkExtension implements Extension {
    @Override
    public List<Component<?>> components() {
        return List.of(
                FileInput.TYPE,
                ConfigInput.TYPE,
                CommandInput.TYPE,
                FileOutput.TYPE,
                StdoutOutput.TYPE,
                NullOutput.TYPE,
                CommandOutput.TYPE);
    }
}
