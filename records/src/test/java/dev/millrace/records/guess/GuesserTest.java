package dev.millrace.records.guess;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.api.config.ComponentType;
import dev.millrace.api.config.Origin;
import dev.millrace.api.config.Registry;
import dev.millrace.api.config.Settings;
import dev.millrace.api.load.Compression;
import dev.millrace.api.load.Data;
import dev.millrace.records.RecordsPlugin;
import dev.millrace.records.config.YamlReader;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import java.util.Map;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.GZIPOutputStream;
import java.util.zip.InflaterInputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Guess plugins for a compression that is not built in: zlib. */
class GuesserTest {
    private static final byte[] CSV = "id,name\n1,Al\n2,Bo\n".getBytes(UTF_8);
    private static final Map<String, ?> ZLIB = Map.of("decoders", List.of(Map.of("type", "zlib")));
    private static final List<ComponentType<?>> TYPES = List.of(
            new ComponentType<>(Compression.class, List.of("zlib"), "", List.of(), options -> new Zlib()),
            guesser("zlib", (input, sample) -> sample[0] == 0x78 ? ZLIB : Map.of()),
            guesser("always", (input, sample) -> ZLIB),
            guesser("ids", (input, sample) -> sample[0] == 'i' ? Map.of("parser", Map.of("type", "ids")) : Map.of()));

    private record Zlib() implements Compression {
        @Override
        public InputStream decode(InputStream in) {
            return new InflaterInputStream(in);
        }

        @Override
        public OutputStream encode(OutputStream out) {
            return new DeflaterOutputStream(out);
        }
    }

    private static ComponentType<Guesser> guesser(String name, Guesser guesser) {
        return new ComponentType<>(Guesser.class, List.of(name), "", List.of(), options -> guesser);
    }

    /** Guesses from the CSV in these layers, outermost first. */
    private static Data guess(String seed, String layers, String guessers) throws IOException {
        ByteArrayOutputStream file = new ByteArrayOutputStream();
        OutputStream out = file;
        for (String layer : layers.split(" ", -1)) {
            out = layer.equals("zlib") ? new Zlib().encode(out) : new GZIPOutputStream(out);
        }
        out.write(CSV);
        out.close();
        Registry registry = new Registry(List.of(new RecordsPlugin(), () -> TYPES));
        Settings input = Settings.tree(YamlReader.parse(seed, Origin.of("seed.yml")), registry, warning -> {});
        Sample.File sample = new Sample.File("in", () -> new ByteArrayInputStream(file.toByteArray()));
        return Data.of(Guess.of(input, List.of(sample), Long.MAX_VALUE, List.of(guessers.split(" ", -1)))
                .options());
    }

    @ParameterizedTest
    @CsvSource({"zlib, zlib", "gzip zlib, zlib", "zlib gzip, zlib", "zlib, always"})
    void theGuessGoesOnThroughAPluginsDecoder(String layers, String guesser) throws IOException {
        Data found = guess("{}", layers, guesser);
        assertThat(found.list("decoders"))
                .extracting(decoder -> decoder.text("type"))
                .containsExactly(layers.split(" ", -1));
        assertThat(found.data("parser").list("columns"))
                .extracting(column -> column.text("name"))
                .containsExactly("id", "name");
    }

    @Test
    void anEarlierPluginIsAskedAgainWithTheDecodedSample() throws IOException {
        assertThat(guess("{}", "zlib", "ids zlib").data("parser").text("type")).isEqualTo("ids");
    }

    @Test
    void theDecodersOfTheSeedAreKept() throws IOException {
        Data found = guess("decoders: [{type: zlib}]", "zlib", "always");
        assertThat(found.list("decoders")).isEmpty();
        assertThat(found.data("parser").text("type")).isEqualTo("csv");
    }
}
