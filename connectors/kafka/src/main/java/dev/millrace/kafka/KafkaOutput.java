package dev.millrace.kafka;

import dev.millrace.api.config.ComponentType;
import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import dev.millrace.api.load.Data;
import dev.millrace.api.load.Output;
import dev.millrace.api.page.Schema;
import dev.millrace.kafka.client.KafkaSettings;
import dev.millrace.kafka.producer.ProducerPool;
import dev.millrace.kafka.producer.ProducerSettings;
import dev.millrace.kafka.producer.RowWriter;
import dev.millrace.kafka.producer.TransactionMode;
import dev.millrace.records.json.JsonPrinter;
import java.io.IOException;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;

/** Sends each row as a JSON object. */
record KafkaOutput(Settings options) implements Output {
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

    private static final Setting<TransactionMode> TRANSACTIONS = TransactionMode.setting("transactions");

    static final ComponentType<Output> TYPE = new ComponentType<>(
            Output.class,
            List.of("kafka"),
            "Sends each row as a JSON object, at least once, in transactions of up to 4,096 rows. A run that succeeds writes each row once. What a failed run has committed stays, and the next run sends it again.",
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
                                    TRANSACTIONS,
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
                "");
        var columns = new RowWriter.Columns(
                column(schema, TOPIC_COLUMN), column(schema, KEY_COLUMN), column(schema, PARTITION_COLUMN));
        Map<String, String> own =
                options.validate(PRODUCER, () -> KafkaSettings.checkedForProducer(options.textMap(PRODUCER)));
        String servers = options.validate(
                BROKERS, () -> KafkaSettings.BOOTSTRAP.type().parser().apply(String.join(",", options.texts(BROKERS))));
        ProducerSettings producer = ProducerSettings.of(
                        own, servers, options.get(TOPIC), Optional.empty(), options.get(TRANSACTIONS))
                .checked(options, TRANSACTIONS);
        boolean skipsInvalid = !options.get(STOP_ON_REFUSAL);
        ProducerPool pool =
                new ProducerPool(producer, job.owner(), warning -> options.warn(TRANSACTIONS, "is auto: " + warning));
        return new Load() {
            @Override
            public Writer open(int task) throws IOException {
                return new RowWriter(pool, json, columns, skipsInvalid);
            }

            @Override
            public void close() {
                pool.close();
            }
        };
    }

    private Optional<Integer> column(Schema schema, Setting<String> setting) {
        return options.find(setting).map(name -> options.validate(setting, () -> schema.indexOf(name)));
    }

    @Override
    public Optional<String> whyNotRemote(boolean sharesDisk) {
        return Optional.empty();
    }

    /** Each executor has transactional ids of its own, since producers with the same id would fence each other. */
    @Override
    public Load attach(Job job, Data shared) {
        return begin(new Job(job.schema(), job.tasks(), job.owner() + "-" + UUID.randomUUID(), job.incremental()));
    }
}
