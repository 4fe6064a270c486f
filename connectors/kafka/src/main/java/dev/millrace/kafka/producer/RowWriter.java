package dev.millrace.kafka.producer;

import dev.millrace.api.RawText;
import dev.millrace.api.load.Output;
import dev.millrace.api.page.BadValue;
import dev.millrace.api.page.Bytes;
import dev.millrace.api.page.Page;
import dev.millrace.records.json.JsonPrinter;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;

/** Sends the rows of one task of a load as JSON records. Each page is a transaction, so none stays open while the input is slow. */
public final class RowWriter implements Output.Writer {
    private final ProducerPool pool;
    private final RecordProducer producer;
    private final String defaultTopic;
    private final JsonPrinter json;
    private final Columns columns;
    private final boolean toleratesRejects;
    private boolean isFinished;

    /** The indexes of the columns that give a record's topic, key and partition. */
    public record Columns(Optional<Integer> topic, Optional<Integer> key, Optional<Integer> partition) {}

    public RowWriter(ProducerPool pool, JsonPrinter json, Columns columns, boolean toleratesRejects)
            throws IOException {
        this.json = json;
        this.columns = columns;
        this.toleratesRejects = toleratesRejects;
        this.pool = pool;
        defaultTopic = pool.defaultTopic();
        producer = pool.take();
    }

    @Override
    public Step encode(Page page) {
        SortedMap<Integer, String> rejects = new TreeMap<>();
        List<PendingRow> rows = new ArrayList<>(page.size());
        Bytes value = new Bytes(0);
        for (int row = 0; row < page.size(); row++) {
            value.truncate(0);
            json.print(page, row, value);
            rows.add(new PendingRow(
                    row, text(page, columns.key(), row), Arrays.copyOf(value.data(), value.size()), rejects));
        }
        return () -> {
            for (PendingRow row : rows) {
                String topic = Objects.requireNonNullElse(text(page, columns.topic(), row.index()), defaultTopic);
                producer.send(row, topic, partition(text(page, columns.partition(), row.index())));
            }
            producer.flush();
            rejects.forEach((row, reason) -> page.reject(
                    row, new BadValue("the kafka output cannot send the row: " + reason), toleratesRejects));
            // Otherwise the run fails now, and closing the producer aborts the transaction.
            if (toleratesRejects || rejects.isEmpty()) {
                producer.commit();
            }
        };
    }

    private static @Nullable String text(Page page, Optional<Integer> column, int row) {
        return column.isEmpty()
                ? null
                : Objects.toString(page.column(column.get()).get(row), null);
    }

    /** Text that is not a number gives -1, which no topic has, so that the row is rejected. */
    private static @Nullable Long partition(@Nullable String text) {
        try {
            return text == null ? null : Long.valueOf(text);
        } catch (NumberFormatException e) {
            return -1L;
        }
    }

    @Override
    public void finish() {
        isFinished = true;
    }

    @Override
    public void close() {
        if (isFinished) {
            pool.release(producer);
        } else {
            producer.close();
        }
    }

    @SuppressWarnings("ArrayRecordComponent") // Rows are never compared.
    private record PendingRow(int index, @Nullable String key, byte[] value, SortedMap<Integer, String> rejects)
            implements RecordProducer.PendingRecord {
        @Override
        public ProducerRecord<byte[], byte[]> build(String topic, @Nullable Integer partition) {
            return new ProducerRecord<>(topic, partition, key == null ? null : RawText.toUtf8(key), value);
        }

        @Override
        public void reject(String reason) {
            rejects.put(index, reason);
        }
    }
}
