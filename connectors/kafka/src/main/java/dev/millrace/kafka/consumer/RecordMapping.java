package dev.millrace.kafka.consumer;

import dev.millrace.api.Batch;
import dev.millrace.api.BatchBuilder;
import dev.millrace.api.HeaderValues;
import dev.millrace.api.source.SourceContext;
import dev.millrace.kafka.client.RecordFields;
import dev.millrace.wire.FlumeEvents;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/**
 * Turns the records of one partition into batches with Flume's headers.
 *
 * @param flumeFormat whether each value is a Flume event in Avro
 * @param metadataHeaders whether events get the headers {@code timestamp}, {@code partition} and {@code offset}
 * @param copiedHeaders maps the name of an event's header to the name of the record's header
 */
public record RecordMapping(
        boolean flumeFormat, boolean metadataHeaders, Optional<String> topicHeader, Map<String, String> copiedHeaders) {
    private static final ByteBuffer TOMBSTONE = ByteBuffer.allocate(0);

    void put(PartitionStream partition, List<ConsumerRecord<ByteBuffer, ByteBuffer>> records, SourceContext context)
            throws IOException {
        for (int from = 0; from < records.size(); ) {
            from += putSome(partition, records.subList(from, records.size()), context);
        }
    }

    /** Puts one batch, and returns how many of the records it consumed. */
    private int putSome(
            PartitionStream partition, List<ConsumerRecord<ByteBuffer, ByteBuffer>> records, SourceContext context)
            throws IOException {
        int bytes = 0;
        for (var record : records) {
            bytes += Math.max(0, record.serializedValueSize());
        }
        BatchBuilder events = new BatchBuilder(records.size(), bytes);
        long[] offsets = new long[records.size()];
        long[] times = new long[records.size()];
        int used = 0;
        while (used < records.size() && !events.hasTooManyHeaders()) {
            var record = records.get(used++);
            offsets[events.size()] = record.offset();
            // Records in the oldest format have no time.
            times[events.size()] = record.timestamp() < 0 ? context.clock().millis() : record.timestamp();
            add(record, events, context);
        }
        HeaderValues offsetColumn = HeaderValues.ofNumbers(offsets);
        Batch batch = events.build(context.clock().millis());
        if (metadataHeaders) {
            batch = batch.withDefaultHeader("timestamp", HeaderValues.ofNumbers(times))
                    .withDefaultHeader(
                            "partition",
                            HeaderValues.of(Integer.toString(partition.id().partition())))
                    .withDefaultHeader("offset", offsetColumn);
        }
        if (topicHeader.isPresent()) {
            batch = batch.withDefaultHeader(
                    topicHeader.get(), HeaderValues.of(partition.id().topic()));
        }
        context.put(batch.at(partition.advanceTo(records.get(used - 1).offset() + 1), offsetColumn));
        return used;
    }

    private void add(ConsumerRecord<ByteBuffer, ByteBuffer> record, BatchBuilder events, SourceContext context)
            throws IOException {
        ByteBuffer value = record.value();
        if (value == null || !flumeFormat) {
            events.add(value == null ? TOMBSTONE : value);
        } else {
            try {
                FlumeEvents.read(value.duplicate(), events);
            } catch (IllegalArgumentException e) {
                String place = "offset " + record.offset() + " of " + record.topic() + "-" + record.partition();
                BatchBuilder letter = new BatchBuilder().add(value);
                RecordFields.read(record, copiedHeaders, letter);
                context.deadLetter(
                        letter.build(context.clock().millis()),
                        place + " is not in Flume's event format: " + e.getMessage());
                return;
            }
        }
        RecordFields.read(record, copiedHeaders, events);
    }
}
