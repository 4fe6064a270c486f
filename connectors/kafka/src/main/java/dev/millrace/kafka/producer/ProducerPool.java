package dev.millrace.kafka.producer;

import dev.millrace.api.ComponentKind;
import dev.millrace.api.MemoryBudget;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Consumer;

/**
 * The producers of one load. A task takes one that an earlier task has left, so a load needs only as many transactional
 * ids as it runs tasks at once. Its next run uses the same ids, which ends what a killed run left open. Thread-safe.
 */
public final class ProducerPool implements AutoCloseable {
    private final ProducerSettings settings;
    private final String owner;
    private final Consumer<String> warnings;
    private final Deque<RecordProducer> idle = new ArrayDeque<>();
    private boolean isTransactional;
    private int created;

    public ProducerPool(ProducerSettings settings, String owner, Consumer<String> warnings) {
        this.settings = settings;
        this.owner = owner;
        this.warnings = warnings;
        isTransactional = settings.isTransactional();
    }

    String defaultTopic() {
        return settings.topic();
    }

    synchronized RecordProducer take() throws IOException {
        if (!idle.isEmpty()) {
            return idle.pop();
        }
        long memory = MemoryBudget.ofThisHeap().open(ComponentKind.SOURCE).share();
        if (isTransactional) {
            int number = created++;
            String id = settings.location(owner).transactionalId() + (number == 0 ? "" : "-" + number);
            RecordProducer producer = new RecordProducer(settings, id, memory);
            try (TransactionAdmin admin = new TransactionAdmin(settings)) {
                return admin.attempt(id, number > 0, () -> {
                    producer.initTransactions();
                    return producer;
                });
            } catch (IOException e) {
                producer.close();
                if (!(e instanceof RefusedException refusal)) {
                    throw e;
                }
                warnings.accept(settings.mode().fallBack(refusal));
                isTransactional = false;
            }
        }
        return new RecordProducer(settings, null, memory);
    }

    /** Takes back a producer that has committed all its records. */
    synchronized void release(RecordProducer producer) {
        idle.push(producer);
    }

    @Override
    public synchronized void close() {
        idle.forEach(RecordProducer::close);
        idle.clear();
    }
}
