package dev.millrace.simulator.world;

import dev.millrace.api.Batch;
import dev.millrace.api.Scheduler;
import dev.millrace.api.config.ComponentType;
import dev.millrace.api.config.Plugin;
import dev.millrace.api.sink.Finisher;
import dev.millrace.api.sink.Progress;
import dev.millrace.api.sink.Sink;
import dev.millrace.api.sink.SinkContext;
import dev.millrace.api.sink.SinkWriter;
import dev.millrace.api.takeover.CommitRecords;
import dev.millrace.api.takeover.Ownership;
import dev.millrace.simulator.machine.Faults.Call;
import dev.millrace.simulator.machine.Machine;
import dev.millrace.simulator.machine.Trace;
import dev.millrace.simulator.plan.Dice;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A destination like Kafka. A transaction adds its events and its number at once, and can never be undone. A sink that does
 * not know how its commit has ended must ask for the last number.
 */
public final class TransactionalDestination implements Destination, Plugin, Sink, Finisher {
    private static final String TYPE = "simulated_transactions";

    private final Machine machine;
    private final Trace trace;
    private final String path;
    private final List<Delivery> committed = new ArrayList<>();

    /** The number of each sink's last transaction. */
    private final Map<String, Long> numbers = new HashMap<>();

    /** Creates a destination that meets the same faults as a path. */
    public TransactionalDestination(Machine machine, Trace trace, String path) {
        this.machine = machine;
        this.trace = trace;
        this.path = path;
    }

    @Override
    public List<ComponentType<?>> types() {
        return List.of(Senders.type(Sink.class, TYPE, this), Senders.type(Finisher.class, TYPE, this));
    }

    @Override
    public Map<String, String> drawSink(Dice dice, String channel, boolean mayDeferCommits) {
        return Map.of("channel", channel, "type", TYPE);
    }

    @Override
    public SinkWriter open(SinkContext context) throws IOException {
        if (context.inDoubt().isPresent()) {
            context.resolve(tookEffect(context.inDoubt().get(), context.scheduler()));
        }
        return new Writer(context, lastNumber(context.owner()));
    }

    @Override
    public boolean tookEffect(Progress inDoubt, Scheduler scheduler) throws IOException {
        List<String> row = inDoubt.rows().get(0);
        boolean tookEffect = lastNumber(row.get(0)) >= Long.parseLong(row.get(1));
        trace.provoked(tookEffect ? "transaction in doubt that took effect" : "transaction in doubt that failed");
        return tookEffect;
    }

    private long lastNumber(String owner) throws IOException {
        machine.callServer(Call.READ, path, () -> {});
        return numbers.getOrDefault(owner, 0L);
    }

    @Override
    public void finish(Progress progress, Scheduler scheduler) {}

    private final class Writer implements SinkWriter, CommitRecords {
        private final SinkContext context;
        private final List<Destination.Delivery> open = new ArrayList<>();
        private long number;

        Writer(SinkContext context, long number) {
            this.context = context;
            this.number = number;
        }

        @Override
        public void write(Batch batch) throws IOException {
            machine.callServer(Call.WRITE, path, () -> {});
            for (int i = 0; i < batch.size(); i++) {
                open.add(new Destination.Delivery(
                        context.scope().channel(),
                        batch.text(i),
                        "transaction " + (number + 1) + " of " + context.name()));
            }
        }

        @Override
        public Progress prepare() {
            return new Progress(TYPE, List.of(List.of(context.owner(), Long.toString(number + 1))));
        }

        @Override
        public Optional<CommitRecords> records() {
            return Optional.of(this);
        }

        @Override
        public void commit(List<dev.millrace.api.takeover.Delivery> deliveries) throws IOException {
            machine.callServer(Call.SYNC, path, () -> {
                committed.addAll(open);
                numbers.put(context.owner(), ++number);
            });
            open.clear();
        }

        @Override
        public List<dev.millrace.api.takeover.Delivery> takeOver(List<Ownership> streams) {
            throw new AssertionError("an agent that runs alone has nothing to take over");
        }
    }

    @Override
    public List<Delivery> read() {
        return List.copyOf(committed);
    }

    @Override
    public Optional<String> findFlawAfterCrash() {
        return Optional.empty();
    }

    @Override
    public Optional<String> findFlawAtEnd() {
        return Optional.empty();
    }
}
