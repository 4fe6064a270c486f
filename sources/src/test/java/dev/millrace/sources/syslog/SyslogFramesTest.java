package dev.millrace.sources.syslog;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class SyslogFramesTest {
    @Property(seed = "6497", tries = 300)
    void anyMixOfFramingsSplitAnywhereGivesTheMessages(@ForAll long seed) {
        Random random = new Random(seed);
        List<String> expected = new ArrayList<>();
        StringBuilder tooLong = new StringBuilder();
        StringBuilder stream = new StringBuilder();
        for (int i = 0; i < 20; i++) {
            boolean counted = random.nextBoolean();
            String start = counted
                    ? "<13>\n"
                    : List.of(
                                    "<13>",
                                    "12 ",
                                    "404",
                                    "1234567890123 <",
                                    "12 < 15",
                                    "12 <15 ",
                                    "7 <a>",
                                    "9 <>",
                                    "2 <13>",
                                    "9 <1234>",
                                    "3 <")
                            .get(random.nextInt(11));
            String message = start + "x".repeat(random.nextInt(60));
            stream.append(counted ? message.length() + " " + message : message + "\n");
            if (message.length() > 50) {
                tooLong.append(message);
            } else {
                expected.add(message);
            }
        }
        List<String> messages = new ArrayList<>();
        StringBuilder pieces = new StringBuilder();
        SyslogFrames frames = new SyslogFrames(50, new SyslogFrames.Receiver() {
            @Override
            public void message(byte[] message) {
                messages.add(new String(message, UTF_8));
            }

            @Override
            public void overlong(byte[] piece) {
                pieces.append(new String(piece, UTF_8));
            }
        });
        for (int from = 0, to; from < stream.length(); from = to) {
            to = Math.min(stream.length(), from + 1 + random.nextInt(40));
            frames.add(stream.substring(from, to).getBytes(UTF_8));
            assertThat(frames.held()).isLessThanOrEqualTo(50);
        }
        assertThat(messages).isEqualTo(expected);
        assertThat(pieces.toString()).isEqualTo(tooLong.toString());
    }

    @Test
    void aNulEndsAMessageUnlessItsTextGoesOn() {
        List<String> messages = new ArrayList<>();
        SyslogFrames frames = new SyslogFrames(50, new SyslogFrames.Receiver() {
            @Override
            public void message(byte[] message) {
                messages.add(new String(message, UTF_8));
            }

            @Override
            public void overlong(byte[] piece) {
                throw new AssertionError("no message is too long");
            }
        });
        List.of("<14>one\0<14>tw", "o\0", "<14>a\0b\n7 <14>\0<c", "12\0")
                .forEach(read -> frames.add(read.getBytes(UTF_8)));
        assertThat(messages).containsExactly("<14>one", "<14>two", "<14>a\0b", "<14>\0<c", "12");
    }
}
