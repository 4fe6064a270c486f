package dev.millrace.plugins.ruby;

import dev.millrace.api.load.Data;
import dev.millrace.api.load.Output;
import java.io.IOException;
import java.util.Optional;

/** A Ruby output. */
record RubyOutput(RubyPlugin plugin) implements Output {
    @Override
    public Load begin(Job job) throws IOException {
        return new RubyLoad(plugin.begin(job.schema().fields(), job.tasks(), false));
    }

    @Override
    public Optional<String> whyNotRemote(boolean sharesDisk) {
        return Optional.empty();
    }

    @Override
    public Load attach(Job job, Data shared) throws IOException {
        return begin(job);
    }
}
