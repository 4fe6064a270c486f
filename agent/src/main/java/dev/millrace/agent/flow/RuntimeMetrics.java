package dev.millrace.agent.flow;

import dev.millrace.api.Metric;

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
    public static final Metric COMMITS = Metric.counter("BatchCompleteCount");
    public static final Metric WRITE_FAILURES = Metric.counter("EventWriteFail");
    public static final Metric COMMIT_FAILURES = Metric.counter("ChannelReadFail");

    public static final Metric DEAD_LETTERS = Metric.counter("DeadLetterCount");

    private RuntimeMetrics() {}
}
