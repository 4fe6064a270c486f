package dev.millrace.kafka.producer;

import dev.millrace.api.Scheduler;
import dev.millrace.api.config.ComponentType;
import dev.millrace.api.sink.Finisher;
import dev.millrace.api.sink.Progress;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What the channel stores with a commit that a Kafka sink makes in a transaction. It holds no secrets.
 *
 * @param isPlaintext whether the addresses of the brokers are enough to connect to them
 */
public record KafkaProgress(String commitId, String location, String servers, boolean isPlaintext) {
    private static final String VERSION_1 = "kafka/1";

    public static final ComponentType<Finisher> FINISHER = new ComponentType<>(
            Finisher.class,
            List.of(VERSION_1),
            "Finds out whether the last transaction of a Kafka sink was committed.",
            List.of(),
            settings -> new RemovedSink());

    Progress encode() {
        return new Progress(VERSION_1, List.of(List.of(commitId, location, servers, String.valueOf(isPlaintext))));
    }

    /** Returns empty for the progress of another kind of sink. */
    static Optional<KafkaProgress> decode(Progress progress) {
        return progress.rows().stream()
                .filter(row -> progress.format().equals(VERSION_1))
                .findFirst()
                .map(row -> new KafkaProgress(row.get(0), row.get(1), row.get(2), Boolean.parseBoolean(row.get(3))));
    }

    /**
     * Looks this commit up at the cluster. It needs no fence: the writer that made the commit has ended, and the read waits
     * for the outcome of a transaction that the writer left open.
     */
    boolean tookEffect(TransactionAdmin admin) throws IOException {
        RecordLocation where = RecordLocation.decode(location).orElseThrow();
        try {
            return isIn(admin.read(where));
        } catch (IOException e) {
            return unknown(RefusedException.in(e, where.transactionalId())
                    .orElseThrow(() -> e)
                    .getMessage());
        }
    }

    boolean isIn(CommitRecord record) {
        return record.commitId().isEmpty()
                ? unknown("its record has expired, or is on another cluster")
                : record.commitId().equals(commitId);
    }

    private boolean unknown(@Nullable String reason) {
        log().warn(
                        "The last commit to Kafka at {} may have taken effect, but its events are sent again, since {}",
                        servers,
                        reason);
        return false;
    }

    private static final class RemovedSink implements Finisher {
        @Override
        public boolean tookEffect(Progress inDoubt, Scheduler scheduler) throws IOException {
            KafkaProgress progress = decode(inDoubt).orElseThrow();
            if (!progress.isPlaintext) {
                return progress.unknown("the sink and its credentials are no longer in the config");
            }
            try (TransactionAdmin admin = new TransactionAdmin(
                    ProducerSettings.of(Map.of(), progress.servers, "", Optional.empty(), TransactionMode.AUTO))) {
                // A configured id may belong to another sink by now.
                RecordLocation where = RecordLocation.decode(progress.location).orElseThrow();
                if (where.configuredId().isEmpty()) {
                    admin.fence(where.transactionalId());
                }
                return progress.tookEffect(admin);
            }
        }

        /** Kafka lets the sink's group and its transactional id expire. */
        @Override
        public void finish(Progress progress, Scheduler scheduler) {}
    }

    /** Every command loads this class, and starting Log4j would be a quarter of a short load. */
    private static Logger log() {
        return LoggerFactory.getLogger(KafkaProgress.class);
    }
}
