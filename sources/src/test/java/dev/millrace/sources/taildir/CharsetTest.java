package dev.millrace.sources.taildir;

import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.sources.lines.Lines;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CharsetTest extends TailedFolder {
    /** The first two characters each have a byte that equals a line feed or a NUL. */
    private static final List<String> LINES =
            List.of("\u4e00\u4e0a\u0a05 first", "", "서울 😀", "\u0100\u0a0a\u0100", "last é");

    private void append(byte[] bytes, int from, int to) throws IOException {
        Files.write(log, Arrays.copyOfRange(bytes, from, to), StandardOpenOption.CREATE, StandardOpenOption.APPEND);
    }

    private void append(String text, Charset charset) throws IOException {
        awaitNextFileTime();
        append(text.getBytes(charset), 0, text.getBytes(charset).length);
    }

    @ParameterizedTest
    @CsvSource({
        "UTF-16,UTF-16LE,true", "UTF-16,UTF-16BE,true", "UTF-16,UTF-16LE,false", "UTF-16,UTF-16BE,false",
                "UTF-16LE,UTF-16LE,false",
        "UTF-16LE,UTF-16BE,true", "UTF-16BE,UTF-16BE,false", "UTF-16,UTF-8,true", "UTF-32,UTF-32LE,true",
                "GB18030,GB18030,false"
    })
    void textThatIsCutAnywhereArrivesOnceThroughRestarts(String setting, Charset real, boolean hasMark)
            throws IOException {
        byte[] bytes = ((hasMark ? "\ufeff" : "") + String.join("\r\n", LINES) + "\n").getBytes(real);
        tail(log, "charset=" + setting);
        Random random = new Random(bytes.length);
        for (int at = 0, next; at < bytes.length; at = next) {
            next = Math.min(bytes.length, at + 1 + random.nextInt(5));
            append(bytes, at, next);
            harness.start(source);
            scan(1);
        }
        assertThat(everything()).isEqualTo(LINES);
        assertThat(lost("File")).isZero();
    }

    @Test
    void anIdleLineIsSentWithoutItsHalfWrittenCharacter() throws Exception {
        byte[] bytes = "ab😀c\n".getBytes(UTF_16LE);
        append(bytes, 0, 7);
        tail(log, "charset=UTF-16");
        scan(1);
        harness.clock().advance(Duration.ofMinutes(3));
        harness.read(1);
        scan(2);
        assertThat(harness.reader().poll()).isFalse();
        append(bytes, 7, bytes.length);
        assertThat(everything()).containsExactly("ab", "😀c");
    }

    @Test
    void skipToEndMultilineAndOffsetsCountTheBytesOfTheFile() throws IOException {
        append("\ufeffold\r\nE \u4e0a", UTF_16LE);
        tail(log, "charset=UTF-16", "skipToEnd=true", "multiline.start=E", "byteOffsetHeader=true");
        scan(1);
        append("\r\n at\r\n\ufeffE 2\r\n", UTF_16LE);
        assertThat(everything()).containsExactly("E \u4e0a\n at", "E 2");
        assertThat(harness.headers()).map(headers -> headers.get("byteoffset")).containsExactly("12", "32");
    }

    @Test
    void unreadTextIsFoundInAnArchiveAndItsLossIsCounted() throws Exception {
        append("\ufeffa\n", UTF_16LE);
        tail(log, "charset=UTF-16");
        harness.read(1);
        harness.close();
        append("b\n", UTF_16LE);
        run("gzip", Files.move(log, beside("app.log.1")));
        append("\ufeffc\n", UTF_16LE);
        harness.start(source).read(3);
        append("gone\n", UTF_16LE);
        holdUntilScanned();
        Files.write(log, new byte[0]);
        assertThat(everything()).containsExactly("a", "b", "c");
        assertThat(lost("Byte")).isEqualTo(10);
    }

    @Test
    void aLineOverTheLimitLeavesTheNextOneWhole() throws IOException {
        append("x".repeat(Lines.MAX_LENGTH / 2 + 9) + "\nnext\n", UTF_16BE);
        tail(log, "charset=UTF-16");
        assertThat(harness.read(1)).containsExactly("next");
        assertThat(harness.deadLetters()).hasSize(2);
    }

    @Test
    void aCharsetWithoutAUsualLineFeedIsRefused() {
        assertThatThrownBy(() -> tail(log, "charset=IBM037")).hasMessageContaining("lines cannot be split");
    }
}
