package dev.millrace.agent.flow;

import dev.millrace.api.ComponentKind;
import dev.millrace.api.Failures;
import dev.millrace.api.Metric;
import dev.millrace.api.UnreachableException;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import java.nio.file.FileSystemException;
import java.util.List;
import javax.net.ssl.SSLException;

/** The metrics that the runtime counts on behalf of every source, channel and sink. Most have Flume's names. */
public final class RuntimeMetrics {
    public static final Metric RECEIVED = Metric.counter("EventReceivedCount");
    public static final Metric ACCEPTED = Metric.counter("EventAcceptedCount");
    public static final Metric REQUESTS_RECEIVED = Metric.counter("AppendBatchReceivedCount");
    public static final Metric REQUESTS_ACCEPTED = Metric.counter("AppendBatchAcceptedCount");
    public static final Metric REQUESTS_REFUSED = Metric.counter("ChannelWriteFail");
    public static final Metric SINGLES_RECEIVED = Metric.counter("AppendReceivedCount");
    public static final Metric SINGLES_ACCEPTED = Metric.counter("AppendAcceptedCount");
    public static final Metric OPTIONAL_SKIPPED = Metric.counter("OptionalChannelSkipCount");

    public static final Metric CHANNEL_SIZE = Metric.gauge("ChannelSize");
    public static final Metric CHANNEL_CAPACITY = Metric.gauge("ChannelCapacity");
    public static final Metric PUT_ATTEMPTED = Metric.counter("EventPutAttemptCount");
    public static final Metric PUT = Metric.counter("EventPutSuccessCount");
    public static final Metric TAKE_ATTEMPTED = Metric.counter("EventTakeAttemptCount");
    public static final Metric TAKEN = Metric.counter("EventTakeSuccessCount");
    public static final Metric TAKE_ERRORS = Metric.counter("EventTakeErrorCount");

    /** Failed attempts of a channel to store what its sinks have delivered, which is its checkpoint. */
    public static final Metric CHECKPOINT_ERRORS = Metric.counter("CheckpointWriteErrorCount");

    /** A channel has no backup of its checkpoint, so this is only for Flume's dashboards, and stays zero. */
    private static final Metric BACKUP_ERRORS = Metric.counter("CheckpointBackupWriteErrorCount");

    public static final Metric DRAIN_ATTEMPTED = Metric.counter("EventDrainAttemptCount");
    public static final Metric DRAINED = Metric.counter("EventDrainSuccessCount");

    /** Events that a sink did not write, because another agent has delivered them or now owns them. */
    public static final Metric SKIPPED = Metric.counter("EventSkipCount");

    public static final Metric FULL_COMMITS = Metric.counter("BatchCompleteCount");
    public static final Metric SHORT_COMMITS = Metric.counter("BatchUnderflowCount");
    public static final Metric EMPTY_TAKES = Metric.counter("BatchEmptyCount");
    public static final Metric ROLLBACKS = Metric.counter("RollbackCount");
    public static final Metric CONNECTION_FAILURES = Metric.counter("ConnectionFailedCount");
    public static final Metric WRITE_FAILURES = Metric.counter("EventWriteFail");
    public static final Metric COMMIT_FAILURES = Metric.counter("ChannelReadFail");

    public static final Metric DEAD_LETTERS = Metric.counter("DeadLetterCount");

    private static final List<Metric> FLUME_SOURCE = List.of(
            RECEIVED,
            ACCEPTED,
            REQUESTS_RECEIVED,
            REQUESTS_ACCEPTED,
            REQUESTS_REFUSED,
            Metric.READ_FAILURES,
            DEAD_LETTERS,
            Metric.OPEN_CONNECTIONS,
            Metric.PROCESSING_FAILURES,
            SINGLES_RECEIVED,
            SINGLES_ACCEPTED);
    private static final List<Metric> FLUME_CHANNEL = List.of(
            CHANNEL_SIZE,
            CHANNEL_CAPACITY,
            PUT_ATTEMPTED,
            PUT,
            TAKE_ATTEMPTED,
            TAKEN,
            Metric.PUT_ERRORS,
            TAKE_ERRORS,
            CHECKPOINT_ERRORS,
            BACKUP_ERRORS);
    private static final List<Metric> FLUME_SINK = List.of(
            DRAIN_ATTEMPTED,
            DRAINED,
            SKIPPED,
            FULL_COMMITS,
            SHORT_COMMITS,
            EMPTY_TAKES,
            ROLLBACKS,
            WRITE_FAILURES,
            COMMIT_FAILURES,
            DEAD_LETTERS,
            Metric.CONNECTIONS_CREATED,
            Metric.CONNECTIONS_CLOSED,
            CONNECTION_FAILURES);

    private RuntimeMetrics() {}

    /** Returns the metrics that are shown from the start. */
    public static List<Metric> alwaysShown(ComponentKind kind) {
        return switch (kind) {
            case SOURCE -> FLUME_SOURCE;
            case CHANNEL -> FLUME_CHANNEL;
            case SINK -> FLUME_SINK;
        };
    }

    /** Whether a sink has failed to reach its destination. As in Flume, a file counts as a connection. */
    static boolean isConnectionFailure(Throwable failure) {
        return Failures.causes(failure)
                .anyMatch(cause -> cause instanceof UnreachableException
                        || cause instanceof SocketException
                        || cause instanceof SocketTimeoutException
                        || cause instanceof UnknownHostException
                        || cause instanceof SSLException
                        || cause instanceof FileSystemException);
    }

    /** Returns the metric whose growth is shown as a component's rate. */
    public static Metric throughput(ComponentKind kind) {
        return kind == ComponentKind.SOURCE ? ACCEPTED : kind == ComponentKind.SINK ? DRAIN_ATTEMPTED : PUT;
    }
}
