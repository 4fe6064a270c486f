package dev.millrace.agent.flow;

import dev.millrace.api.ComponentKind;
import dev.millrace.api.Metric;
import java.util.List;

/** The metrics that the runtime counts on behalf of every source, channel and sink. Most have Flume's names. */
public final class RuntimeMetrics {
    public static final Metric RECEIVED = Metric.counter("EventReceivedCount");
    public static final Metric ACCEPTED = Metric.counter("EventAcceptedCount");
    public static final Metric REQUESTS_RECEIVED = Metric.counter("AppendBatchReceivedCount");
    public static final Metric REQUESTS_ACCEPTED = Metric.counter("AppendBatchAcceptedCount");
    public static final Metric REQUESTS_REFUSED = Metric.counter("ChannelWriteFail");
    public static final Metric READ_FAILURES = Metric.counter("EventReadFail");
    public static final Metric OPTIONAL_SKIPPED = Metric.counter("OptionalChannelSkipCount");

    public static final Metric CHANNEL_SIZE = Metric.gauge("ChannelSize");
    public static final Metric CHANNEL_CAPACITY = Metric.gauge("ChannelCapacity");
    public static final Metric PUT_ATTEMPTED = Metric.counter("EventPutAttemptCount");
    public static final Metric PUT = Metric.counter("EventPutSuccessCount");
    public static final Metric TAKE_ATTEMPTED = Metric.counter("EventTakeAttemptCount");
    public static final Metric TAKEN = Metric.counter("EventTakeSuccessCount");

    public static final Metric DRAIN_ATTEMPTED = Metric.counter("EventDrainAttemptCount");
    public static final Metric DRAINED = Metric.counter("EventDrainSuccessCount");

    /** Events that a sink did not write, because another agent has delivered them or now owns them. */
    public static final Metric SKIPPED = Metric.counter("EventSkipCount");

    public static final Metric COMMITS = Metric.counter("BatchCompleteCount");
    public static final Metric WRITE_FAILURES = Metric.counter("EventWriteFail");
    public static final Metric COMMIT_FAILURES = Metric.counter("ChannelReadFail");

    public static final Metric DEAD_LETTERS = Metric.counter("DeadLetterCount");

    private static final List<Metric> FLUME_SOURCE = List.of(
            RECEIVED,
            ACCEPTED,
            REQUESTS_RECEIVED,
            REQUESTS_ACCEPTED,
            REQUESTS_REFUSED,
            READ_FAILURES,
            DEAD_LETTERS,
            Metric.OPEN_CONNECTIONS,
            Metric.PROCESSING_FAILURES,
            Metric.counter("AppendReceivedCount"),
            Metric.counter("AppendAcceptedCount"));
    private static final List<Metric> FLUME_CHANNEL =
            List.of(CHANNEL_SIZE, CHANNEL_CAPACITY, PUT_ATTEMPTED, PUT, TAKE_ATTEMPTED, TAKEN, Metric.PUT_ERRORS);
    private static final List<Metric> FLUME_SINK = List.of(
            DRAIN_ATTEMPTED,
            DRAINED,
            SKIPPED,
            COMMITS,
            WRITE_FAILURES,
            COMMIT_FAILURES,
            DEAD_LETTERS,
            Metric.CONNECTIONS_CREATED,
            Metric.CONNECTIONS_CLOSED,
            Metric.counter("ConnectionFailedCount"),
            Metric.counter("BatchUnderflowCount"),
            Metric.counter("BatchEmptyCount"));

    private RuntimeMetrics() {}

    /** Returns the metrics that are shown from the start. Some are only for Flume's dashboards, and always stay zero. */
    public static List<Metric> alwaysShown(ComponentKind kind) {
        return switch (kind) {
            case SOURCE -> FLUME_SOURCE;
            case CHANNEL -> FLUME_CHANNEL;
            case SINK -> FLUME_SINK;
        };
    }

    /** Returns the metric whose growth is shown as a component's rate. */
    public static Metric throughput(ComponentKind kind) {
        return kind == ComponentKind.SOURCE ? ACCEPTED : kind == ComponentKind.SINK ? DRAIN_ATTEMPTED : PUT;
    }
}
