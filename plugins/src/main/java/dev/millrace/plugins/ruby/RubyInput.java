package dev.millrace.plugins.ruby;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.api.load.Data;
import dev.millrace.api.load.GuessResult;
import dev.millrace.api.load.Input;
import dev.millrace.api.page.PageConsumer;
import dev.millrace.api.page.Schema;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.IntStream;

/** A Ruby input. */
record RubyInput(RubyPlugin plugin) implements Input {
    @Override
    public GuessResult guess(long budget, List<String> guessers) throws IOException {
        return new GuessResult(new LinkedHashMap<>(plugin.guess(plugin.options().node(), null)), List.of());
    }

    @Override
    public Plan plan(Purpose purpose) throws IOException {
        RubyHost.Transaction transaction = plugin.begin(List.of(), 0, purpose == Purpose.PREVIEW);
        Schema schema = new Schema(transaction.columns());
        // Only a digest of the task is stored, since a task often holds a password.
        String digest =
                UUID.nameUUIDFromBytes(transaction.taskJson().getBytes(UTF_8)).toString();
        return new Plan() {
            @Override
            public Schema schema() {
                return schema;
            }

            @Override
            public List<Data> tasks() {
                return IntStream.range(0, transaction.taskCount())
                        .mapToObj(index -> new Data(Map.of("task", digest, "index", index)))
                        .toList();
            }

            @Override
            public Data read(Data task, PageConsumer consumer) throws IOException {
                RubyRows rows = new RubyRows(schema, plugin.name(), consumer);
                Data report = new Data(
                        transaction.open((int) task.number("index"), rows, null).read(null));
                rows.flush();
                return report;
            }

            @Override
            public Data committed(List<Data> reports) throws IOException {
                return new Data(transaction.commit(
                        reports.stream().<Map<String, ?>>map(Data::values).toList()));
            }

            @Override
            public void close() {
                transaction.close();
            }
        };
    }

    @Override
    public Optional<String> whyNotRemote(boolean sharesDisk) {
        return Optional.empty();
    }

    @Override
    public TaskReader attach(Purpose purpose, Data shared) throws IOException {
        return plan(purpose);
    }

    @Override
    public boolean givesDiffLate() {
        return true;
    }
}
