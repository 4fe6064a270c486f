package dev.millrace.sources.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import dev.millrace.api.Batch;
import dev.millrace.api.Batches;
import dev.millrace.testkit.Events;
import java.io.IOException;
import java.io.StringWriter;
import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class JsonEventsTest {
    private static final int[] CHARACTERS =
            "ab \"'\\/\n\t\b\f\r\0é한😀u".codePoints().toArray();
    private static final List<String> FORMS = List.of("UTF-8", "UTF-8", "UTF-16BE", "UTF-16LE", "UTF-32BE", "UTF-32LE");

    private static List<Batch> parse(byte[] request, long room) {
        Batches batches = new Batches(0, room);
        JsonEvents.parse(ByteBuffer.wrap(request), UTF_8, batches);
        return batches.finish();
    }

    private static String text(Random random, int longest) {
        int[] picked = random.ints(random.nextInt(longest), 0, CHARACTERS.length)
                .map(index -> CHARACTERS[index])
                .toArray();
        return new String(picked, 0, picked.length);
    }

    @Property(seed = "12", tries = 200)
    void readsWhatJacksonWritesInAnyUnicodeForm(@ForAll long seed) throws IOException {
        Random random = new Random(seed);
        List<String> bodies = new ArrayList<>();
        List<Map<String, String>> headers = new ArrayList<>();
        StringWriter request = new StringWriter().append(random.nextBoolean() ? "\ufeff" : "");
        JsonFactory factory = JsonFactory.builder()
                .configure(JsonWriteFeature.ESCAPE_NON_ASCII, random.nextBoolean())
                .build();
        try (JsonGenerator json = factory.createGenerator(request)) {
            json.writeStartArray();
            for (int left = random.nextInt(200); left > 0; left--) {
                String name = text(random, 60);
                String value = text(random, 20);
                String body = text(random, left % 50 == 0 ? 9000 : 20);
                json.writeStartObject();
                json.writeObjectFieldStart("headers");
                json.writeStringField(name, value);
                json.writeEndObject();
                json.writeStringField("body", body);
                json.writeEndObject();
                headers.add(Map.of(name, value));
                bodies.add(body);
            }
        }
        Charset form = Charset.forName(FORMS.get(random.nextInt(FORMS.size())));
        List<Batch> read = parse(request.toString().getBytes(form), Long.MAX_VALUE);
        assertThat(read.stream().flatMap(batch -> Events.bodies(batch).stream()).toList())
                .isEqualTo(bodies);
        assertThat(read.stream()
                        .flatMap(batch -> Events.headers(batch).stream())
                        .toList())
                .isEqualTo(headers);
    }

    @Test
    void lenientSpellingsKeepTheirText() {
        Batch batch = parse("[{body: 'it\\'s \"é\"', headers: {é: 1.50, 'ü': true}}]".getBytes(UTF_8), 10_000)
                .get(0);
        assertThat(Events.bodies(batch)).containsExactly("it's \"é\"");
        assertThat(batch.headersOf(0)).isEqualTo(Map.of("é", "1.50", "ü", "true"));
    }

    @Test
    void eventsThatOutweighTheRoomAreRefused() {
        byte[] request = ("[" + "{headers:{a:1}},{headers:{a:2}},".repeat(1000) + "{}]").getBytes(UTF_8);
        assertThatThrownBy(() -> parse(request, request.length)).isInstanceOf(Batches.NoRoom.class);
    }
}
