package dev.millrace.kafka;

import static java.util.Objects.requireNonNull;

import dev.millrace.api.Batch;
import dev.millrace.api.Context;
import dev.millrace.api.Counter;
import dev.millrace.api.HeaderValues;
import dev.millrace.api.Metric;
import dev.millrace.api.config.ComponentType;
import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import dev.millrace.api.load.Output;
import dev.millrace.api.page.BadValue;
import dev.millrace.api.page.Bytes;
import dev.millrace.api.page.Page;
import dev.millrace.api.page.Schema;
import dev.millrace.api.sink.SinkWriter;
import dev.millrace.records.json.JsonPrinter;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.Writer;
import java.time.Clock;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Sends each row as a JSON object. */
public record KafkaOutput(Settings options) implements Output {
    private static final Setting<String> BROKERS =
            Setting.list("brokers", "The brokers to ask first, as HOST:PORT.").required();
    private static final Setting<String> TOPIC =
            Setting.of("topic", KafkaSettings.TOPIC, "The topic.").required();
    private static final Setting<String> TOPIC_COLUMN =
            Setting.text("topic_column", "A column that names a row's topic instead.");
    private static final Setting<String> KEY_COLUMN =
            Setting.text("key_column_name", "The column that gives the record's key.");
    private static final Setting<String> PARTITION_COLUMN =
            Setting.text("partition_column_name", "The column that gives its partition.");
    private static final Setting<String> IGNORED = Setting.list("ignore_columns", "Columns to leave out of the value.");
    private static final Setting<String> FORMAT =
            Setting.text("serialize_format", "There is only this one.").byDefault("json");
    private static final Setting<String> PRODUCER = Setting.mapping(
                    "other_producer_configs", "Any settings of Kafka's producer, such as those for SASL and SSL.")
            .with(Setting.Trait.SECRET);
    private static final Setting<Boolean> STOP_ON_REFUSAL = Setting.flag(
            "stop_on_invalid_record",
            true,
            "Whether a row that Kafka refuses, as for its size or a missing key, fails the run. Else it goes to the reject file.");

    /** The header that tells which row of its page an event is. It is not sent. */
    private static final String ROW = "row";

    public static final ComponentType<Output> TYPE = new ComponentType<>(
            Output.class,
            List.of("kafka"),
            "Sends each row as a JSON object, at least once: what a failed run has sent stays, and the next run sends it again.",
            Stream.concat(
                            Stream.<Setting<?>>of(
                                    BROKERS,
                                    TOPIC,
                                    TOPIC_COLUMN,
                                    KEY_COLUMN,
                                    PARTITION_COLUMN,
                                    IGNORED,
                                    FORMAT,
                                    STOP_ON_REFUSAL,
                                    PRODUCER),
                            Setting.ignored(
                                    "The producer is idempotent, and waits for all replicas.",
                                    List.of("acks", "retries", "record_batch_size")))
                    .toList(),
            KafkaOutput::new);

    @Override
    public Load begin(Job job) {
        if (!options.get(FORMAT).equals("json")) {
            throw options.invalid(FORMAT, "Millrace writes only json");
        }
        Schema schema = job.schema();
        List<String> ignored = options.texts(IGNORED);
        JsonPrinter json = new JsonPrinter(
                schema,
                name -> ignored.contains(name) ? JsonPrinter.Shape.LEFT_OUT : JsonPrinter.Shape.VALUE,
                JsonPrinter.iso(ZoneOffset.UTC),
                "\n");
        Map<String, Integer> headers = new HashMap<>();
        Map.of("topic", TOPIC_COLUMN, "key", KEY_COLUMN, "partition", PARTITION_COLUMN)
                .forEach((header, setting) -> options.find(setting)
                        .ifPresent(name -> headers.put(header, options.validate(setting, () -> schema.indexOf(name)))));
        Publication publication = new Publication(
                Publication.withDefaults(
                        options.validate(PRODUCER, () -> KafkaSettings.checkedForProducer(options.textMap(PRODUCER))),
                        options.validate(
                                BROKERS,
                                () -> KafkaSettings.BOOTSTRAP
                                        .type()
                                        .parser()
                                        .apply(String.join(",", options.texts(BROKERS))))),
                options.get(TOPIC),
                Optional.of("topic"),
                Publication.Format.BODY,
                Optional.empty(),
                Optional.of("partition"),
                Optional.empty(),
                Map.of());
        boolean tolerant = !options.get(STOP_ON_REFUSAL);
        return task -> {
            Refusals refusals = new Refusals(tolerant);
            return new Sender(publication.connect(refusals), refusals, json, headers);
        };
    }

    private record Sender(SinkWriter kafka, Refusals refusals, JsonPrinter json, Map<String, Integer> headers)
            implements Writer {
        @Override
        public Step encode(Page page) {
            Bytes lines = new Bytes(0);
            int[] starts = new int[page.size() + 1];
            for (int row = 0; row < page.size(); row++) {
                json.print(page, row, lines);
                starts[row + 1] = lines.size();
            }
            Map<String, HeaderValues> columns = new HashMap<>();
            headers.forEach((name, column) -> columns.put(
                    name,
                    HeaderValues.ofTexts(IntStream.range(0, page.size())
                            .mapToObj(
                                    row -> Objects.toString(page.column(column).get(row), null))
                            .toArray(String[]::new))));
            columns.put(
                    ROW, HeaderValues.ofNumbers(LongStream.range(0, page.size()).toArray()));
            Batch events = Batch.wrap(lines.data(), starts, page.size(), 0).withHeaders(columns);
            return () -> {
                try {
                    refusals.page = page;
                    kafka.write(events);
                    kafka.prepare();
                } catch (InterruptedException e) {
                    throw new InterruptedIOException("interrupted while writing to Kafka");
                }
            };
        }

        @Override
        public void close() throws IOException {
            kafka.close();
        }
    }

    /** Turns the writer's dead letters into rejected rows of the page that is being sent. */
    private static final class Refusals implements Context {
        private final boolean tolerated;
        private @Nullable Page page;

        Refusals(boolean tolerated) {
            this.tolerated = tolerated;
        }

        @Override
        public String name() {
            return "out";
        }

        @Override
        public String agentId() {
            return "";
        }

        @Override
        public Clock clock() {
            return Clock.systemUTC();
        }

        @Override
        public Counter counter(Metric metric) {
            return Counter.detached();
        }

        @Override
        public void deadLetter(Batch events, String reason) {
            BadValue why = new BadValue("the kafka output cannot send the row: " + reason);
            for (int i = 0; i < events.size(); i++) {
                requireNonNull(page).reject((int) events.header(ROW).number(i), why, tolerated);
            }
        }
    }
}
