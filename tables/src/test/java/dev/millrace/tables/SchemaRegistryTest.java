package dev.millrace.tables;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import dev.millrace.api.BatchBuilder;
import dev.millrace.api.Failures;
import dev.millrace.api.config.Node;
import dev.millrace.api.config.Origin;
import dev.millrace.api.config.Problems;
import dev.millrace.api.config.Registry;
import dev.millrace.api.config.Settings;
import dev.millrace.api.page.ColumnType;
import dev.millrace.api.page.Field;
import dev.millrace.records.ColumnFinder;
import dev.millrace.records.json.Json;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.io.BinaryEncoder;
import org.apache.avro.io.EncoderFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The registry here is a small one that follows the published REST API. */
class SchemaRegistryTest {
    private static final String MONEY = "{'type':'record','name':'Money','fields':[{'name':'cents','type':'long'}]}";
    private static final String FIRST =
            "{'type':'record','name':'Order','fields':[{'name':'gone','type':'string'},{'name':'id','type':'int'}]}";
    private static final String SECOND =
            "{'type':'record','name':'Order','fields':[{'name':'id','type':'long'},{'name':'price','type':'Money'},{'name':'note','type':['null','string']}]}";

    private final Map<String, Map<String, ?>> answers = new ConcurrentHashMap<>(Map.of(
            "/schemas/ids/1", Map.of("schema", quoted(FIRST)),
            "/schemas/ids/2",
                    Map.of(
                            "schema",
                            quoted(SECOND),
                            "references",
                            List.of(Map.of("name", "Money", "subject", "the money", "version", 3))),
            "/subjects/the money/versions/3", Map.of("schema", quoted(MONEY)),
            "/schemas/ids/3", Map.of("schema", "syntax = 'proto3';", "schemaType", "PROTOBUF")));
    private final List<String> asked = new CopyOnWriteArrayList<>();
    private HttpServer registry;

    @TempDir
    Path folder;

    private static String quoted(String json) {
        return json.replace('\'', '"');
    }

    @BeforeEach
    void startRegistry() throws IOException {
        registry = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        registry.createContext("/", call -> {
            asked.add(call.getRequestURI().getPath());
            boolean isKnownUser =
                    "Basic bWU6UVFRUQ==".equals(call.getRequestHeaders().getFirst("Authorization"));
            Map<String, ?> answer = isKnownUser
                    ? answers.getOrDefault(call.getRequestURI().getPath(), Map.of("error_code", 40403))
                    : Map.of("error_code", 401);
            call.sendResponseHeaders(!isKnownUser ? 401 : answer.containsKey("error_code") ? 404 : 200, 0);
            try (OutputStream out = call.getResponseBody()) {
                out.write(Json.text(answer).getBytes(UTF_8));
            }
        });
        registry.start();
    }

    @AfterEach
    void stopRegistry() {
        registry.stop(0);
    }

    private RecordsFile records(String password) throws IOException {
        Path file = Files.writeString(
                folder.resolve("records.yml"),
                "parser: {type: avro, schema_registry: {url: 'http://me:" + password + "@127.0.0.1:"
                        + registry.getAddress().getPort()
                        + "/'}, columns: [{name: id, type: long}, {name: price, type: json}, {name: note, type: string}]}");
        Settings sink = Settings.flat(
                Node.of(Map.of("records", file.toString()), Origin.GENERATED), Registry.load(), new Problems());
        return RecordsFile.read(sink, RecordsFile.setting(""), List.of(), records -> records);
    }

    private static EventRows parse(RecordsFile records, byte[]... events) throws IOException {
        BatchBuilder batch = new BatchBuilder();
        Stream.of(events).forEach(event -> batch.add(event, 0, event.length));
        return records.eventParser((out, compression) -> null).parse(batch.build(0));
    }

    private static byte[] framed(int id, Schema schema, Object... values) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        bytes.write(ByteBuffer.allocate(5).put((byte) 0).putInt(id).array());
        BinaryEncoder encoder = EncoderFactory.get().directBinaryEncoder(bytes, null);
        new GenericDatumWriter<>(schema).write(record(schema, values), encoder);
        return bytes.toByteArray();
    }

    private static GenericData.Record record(Schema schema, Object... values) {
        GenericData.Record record = new GenericData.Record(schema);
        IntStream.range(0, values.length).forEach(field -> record.put(field, values[field]));
        return record;
    }

    @Test
    void eventsOfSchemasThatChangeBecomeRowsOfOneTable() throws IOException {
        Schema.Parser parser = new Schema.Parser();
        Schema money = parser.parse(quoted(MONEY));
        // The last byte of this event is a carriage return.
        byte[] first = framed(1, new Schema.Parser().parse(quoted(FIRST)), "x", -7);
        byte[] second = framed(2, parser.parse(quoted(SECOND)), 5_000_000_000L, record(money, 9L), "hi");
        RecordsFile records = records("QQQQ");
        EventRows rows = parse(records, first, second, first, new byte[0]);
        assertThat(IntStream.range(0, rows.page().size())
                        .mapToObj(row -> rows.page().values(row).toString()))
                .containsExactly("[-7, null, null]", "[5000000000, {\"cents\":9}, hi]", "[-7, null, null]");
        assertThat(rows.rejects()).isEmpty();
        assertThat(rows.unusedMembers()).isEqualTo(2);
        assertThat(((ColumnFinder) records.parser()).unusedIn(first, 0, first.length))
                .containsExactly(new Field("gone", ColumnType.STRING));
        assertThat(asked).hasSize(3);
    }

    @Test
    void badEventsAreRejectedOneByOne() throws IOException {
        byte[] good = framed(1, new Schema.Parser().parse(quoted(FIRST)), "x", 1);
        EventRows rows = parse(
                records("QQQQ"),
                "{}".getBytes(UTF_8),
                new byte[] {0, 0, 0, 0, 9},
                new byte[] {0, 0, 0, 0, 3},
                Arrays.copyOf(good, good.length - 1),
                Arrays.copyOf(good, good.length + 1),
                good);
        assertThat(rows.events()).containsExactly(5);
    }

    @Test
    void noDamageToAnEventIsWorseThanADeadLetter() throws IOException {
        Schema.Parser parser = new Schema.Parser();
        Schema money = parser.parse(quoted(MONEY));
        byte[] good = framed(2, parser.parse(quoted(SECOND)), 1L, record(money, 9L), "some text");
        RecordsFile records = records("QQQQ");
        Random random = new Random(1);
        for (int trial = 0; trial < 2000; trial++) {
            byte[] damaged = good.clone();
            damaged[5 + random.nextInt(good.length - 5)] = (byte) random.nextInt();
            EventRows rows = parse(records, damaged, good);
            assertThat(rows.page().values(rows.page().size() - 1)).containsExactly(1L, "{\"cents\":9}", "some text");
        }
    }

    @Test
    void aRegistryThatRefusesOrIsDownRejectsNoEvent() throws IOException {
        byte[] event = {0, 0, 0, 0, 1, 0, 0};
        assertThatThrownBy(() -> parse(records("ZZZZ"), event))
                .isInstanceOf(UncheckedIOException.class)
                .extracting(Failures::describe)
                .asString()
                .contains("status 401")
                .doesNotContain("ZZZZ");
        RecordsFile records = records("QQQQ");
        registry.stop(0);
        assertThatThrownBy(() -> parse(records, event)).isInstanceOf(UncheckedIOException.class);
    }
}
