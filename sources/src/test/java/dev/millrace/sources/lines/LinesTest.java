package dev.millrace.sources.lines;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.api.Batch;
import dev.millrace.testkit.TestClock;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.StringLength;

class LinesTest {
    private static List<String> bodies(Batch batch) {
        return IntStream.range(0, batch.size())
                .mapToObj(i -> new String(batch.body(i), ISO_8859_1))
                .toList();
    }

    @Property(seed = "8379", tries = 500)
    void splitsAsAPlainSplitDoes(@ForAll @Chars({'a', '\n', '\r', 0x0b, 0x8a, 0}) @StringLength(max = 80) String text) {
        Lines lines = new Lines(text.getBytes(ISO_8859_1), 0, text.length());
        assertThat(lines.end()).isEqualTo(text.lastIndexOf('\n') + 1);

        List<String> expected = List.of(text.replace("\r\n", "\n").split("\n", -1));
        lines.dropCarriageReturns();
        assertThat(bodies(lines.toBatch(0))).isEqualTo(expected.subList(0, expected.size() - 1));
    }

    @Property(seed = "1273", tries = 500)
    void aStreamGivesTheSameLinesHoweverItIsCut(
            @ForAll @Chars({'a', 'b', 'c', '\n'}) @StringLength(max = 80) String text,
            @ForAll @IntRange(min = 1, max = 20) int piece)
            throws IOException {
        List<String> seen = new ArrayList<>();
        LineBuffer buffer = new LineBuffer(5, new TestClock(), new LineBuffer.Receiver() {
            @Override
            public void lines(Batch lines) {
                seen.addAll(bodies(lines));
            }

            @Override
            public void overlong(Batch part, boolean isFirst) {
                seen.add((isFirst ? "!" : seen.remove(seen.size() - 1)) + part.text(0));
            }
        });
        for (int at = 0; at < text.length(); at += piece) {
            byte[] bytes =
                    text.substring(at, Math.min(text.length(), at + piece)).getBytes(ISO_8859_1);
            buffer.add(bytes, bytes.length);
            assertThat(buffer.held()).isLessThanOrEqualTo(5);
        }
        buffer.end();

        assertThat(seen)
                .isEqualTo(text.lines()
                        .map(line -> line.length() > 5 ? "!" + line : line)
                        .toList());
    }
}
