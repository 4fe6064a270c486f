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

    /** Events that a source's interceptors dropped. */
    public static final Metric FILTERED = Metric.counter("EventFilteredCount");

    /** Events that a plugin's interceptor made in addition to those that it was given. */
    public static final Metric ADDED = Metric.counter("EventAddedCount");

    /** Events for which a source's selector chose no channel. */
    public static final Metric UNROUTED = Metric.counter("EventUnroutedCount");

    /** Events of requests that a source refused because a channel was full. Their senders still have them. */
    public static final Metric REFUSED = Metric.counter("EventRefusedCount");

    /** Events that an optional channel missed because it was full, counted once for each such channel. */
    public static final Metric OPTIONAL_SKIPPED = Metric.counter("OptionalChannelSkipCount");

    public static final Metric CHANNEL_SIZE = Metric.gauge("ChannelSize");
    public static final Metric CHANNEL_CAPACITY = Metric.gauge("ChannelCapacity");

    /** The events that count against a channel's capacity. Those that a working sink has written do not. */
    public static final Metric CAPACITY_USED = Metric.gauge("ChannelCapacityUsed");

    /** The events that a sink has written and has yet to commit. */
    public static final Metric UNCOMMITTED = Metric.gauge("UncommittedEvents");

    /** How long ago the oldest event that no sink has committed reached the agent. It is 0 for an empty channel. */
    public static final Metric OLDEST_EVENT_AGE = Metric.gauge("OldestEventAgeSeconds");

    /** The events that a channel held when it was opened. */
    public static final Metric RESTORED = Metric.counter("EventRestoredCount");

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

    /** Events that a sink has delivered and committed. Its dead letters are not among them. */
    public static final Metric DRAINED = Metric.counter("EventDrainSuccessCount");

    /** Events that a sink did not write, because another agent has delivered them or now owns them. */
    public static final Metric SKIPPED = Metric.counter("EventSkipCount");

    /** How long a sink's last commit of events took, from the flush to the publishing of its output. */
    public static final Metric LAST_COMMIT_MILLIS = Metric.gauge("LastCommitMillis");

    /** The total time of those commits. Their number is {@link #FULL_COMMITS} plus {@link #SHORT_COMMITS}. */
    public static final Metric COMMIT_MILLIS = Metric.counter("CommitMillis");

    /** Is 1 while another sink of a failover group does the work. Sinks outside such a group do not have it. */
    public static final Metric STANDBY = Metric.gauge("Standby");

    public static final Metric FULL_COMMITS = Metric.counter("BatchCompleteCount");
    public static final Metric SHORT_COMMITS = Metric.counter("BatchUnderflowCount");
    public static final Metric EMPTY_TAKES = Metric.counter("BatchEmptyCount");
    public static final Metric ROLLBACKS = Metric.counter("RollbackCount");
    public static final Metric CONNECTION_FAILURES = Metric.counter("ConnectionFailedCount");
    public static final Metric WRITE_FAILURES = Metric.counter("EventWriteFail");
    public static final Metric COMMIT_FAILURES = Metric.counter("ChannelReadFail");

    public static final Metric DEAD_LETTERS = Metric.counter("DeadLetterCount");

    private static final List<Metric> SOURCE_METRICS = List.of(
            RECEIVED,
            ACCEPTED,
            FILTERED,
            UNROUTED,
            REFUSED,
            OPTIONAL_SKIPPED,
            Metric.LOST_EVENTS,
            Metric.LOST_FILES,
            Metric.LOST_BYTES,
            REQUESTS_RECEIVED,
            REQUESTS_ACCEPTED,
            REQUESTS_REFUSED,
            Metric.READ_FAILURES,
            DEAD_LETTERS,
            Metric.OPEN_CONNECTIONS,
            Metric.PROCESSING_FAILURES,
            SINGLES_RECEIVED,
            SINGLES_ACCEPTED);
    private static final List<Metric> CHANNEL_METRICS = List.of(
            CHANNEL_SIZE,
            CHANNEL_CAPACITY,
            CAPACITY_USED,
            OLDEST_EVENT_AGE,
            RESTORED,
            Metric.DUPLICATES,
            Metric.LOST_EVENTS,
            PUT_ATTEMPTED,
            PUT,
            TAKE_ATTEMPTED,
            TAKEN,
            Metric.PUT_ERRORS,
            TAKE_ERRORS,
            CHECKPOINT_ERRORS,
            BACKUP_ERRORS);
    private static final List<Metric> SINK_METRICS = List.of(
            DRAIN_ATTEMPTED,
            DRAINED,
            UNCOMMITTED,
            SKIPPED,
            Metric.LOST_FILES,
            Metric.LOST_BYTES,
            LAST_COMMIT_MILLIS,
            COMMIT_MILLIS,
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

    /** Returns the metrics that are shown from the start, so that a monitor sees their first increase. */
    public static List<Metric> alwaysShown(ComponentKind kind) {
        return switch (kind) {
            case SOURCE -> SOURCE_METRICS;
            case CHANNEL -> CHANNEL_METRICS;
            case SINK -> SINK_METRICS;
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
        return kind == ComponentKind.SOURCE ? ACCEPTED : kind == ComponentKind.SINK ? DRAINED : PUT;
    }
}
