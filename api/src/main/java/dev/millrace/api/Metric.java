package dev.millrace.api;

/**
 * Declares a number that a component reports through {@link Context#counter}. The constants are the metrics that several
 * modules use. A component or a plugin declares its own in the same way, and every monitor shows them:
 *
 * <pre>{@code static final Metric RETRIES = Metric.counter("RetryCount");}</pre>
 *
 * @param name the name that users see, in upper camel case like Flume's
 * @param isGauge whether the value is a present level, as opposed to a total that only grows
 */
public record Metric(String name, boolean isGauge) {
    /** Events that were damaged or deleted before this agent could read them. A partition's last owner may have some. */
    public static final Metric LOST_EVENTS = counter("EventLostCount");

    /** Events that a source read again and that a channel dropped, because it has had them before. */
    public static final Metric DUPLICATES = counter("EventDuplicateCount");

    /** Files that were deleted or truncated while they held undelivered data. */
    public static final Metric LOST_FILES = counter("LostFileCount");

    /** The undelivered bytes of those files. */
    public static final Metric LOST_BYTES = counter("LostByteCount");

    /** Inputs, such as spooled files, that a source could not process. */
    public static final Metric PROCESSING_FAILURES = counter("GenericProcessingFail");

    /** Failed attempts of a source to read, and requests that it could not understand. */
    public static final Metric READ_FAILURES = counter("EventReadFail");

    /** The milliseconds that a source has spent in polls of Kafka. */
    public static final Metric KAFKA_POLL_MILLIS = counter("KafkaEventGetTimer");

    /** The polls of Kafka that returned no record. */
    public static final Metric KAFKA_EMPTY_POLLS = counter("KafkaEmptyCount");

    /** The milliseconds that a source's offset commits have taken. */
    public static final Metric KAFKA_COMMIT_MILLIS = counter("KafkaCommitTimer");

    /** The milliseconds that a sink has spent in sending records and in waiting for their acknowledgement. */
    public static final Metric KAFKA_SEND_MILLIS = counter("KafkaEventSendTimer");

    /** Failed attempts of a channel to store its events. */
    public static final Metric PUT_ERRORS = counter("EventPutErrorCount");

    /** Connections that a sink has opened. As in Flume, a file counts as a connection. */
    public static final Metric CONNECTIONS_CREATED = counter("ConnectionCreatedCount");

    /** Connections and files that a sink has closed. */
    public static final Metric CONNECTIONS_CLOSED = counter("ConnectionClosedCount");

    /** The clients that are connected to a source. */
    public static final Metric OPEN_CONNECTIONS = gauge("OpenConnectionCount");

    /** The files that a sink is writing. */
    public static final Metric OPEN_FILES = gauge("OpenFileCount");

    /** The events that a source has yet to read. */
    public static final Metric LAG_EVENTS = gauge("LagEvents");

    /** The bytes that a source has yet to read. */
    public static final Metric LAG_BYTES = gauge("LagBytes");

    public static Metric counter(String name) {
        return new Metric(name, false);
    }

    public static Metric gauge(String name) {
        return new Metric(name, true);
    }
}
