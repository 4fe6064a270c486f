package dev.millrace.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Random;
import org.junit.jupiter.api.Test;

class RawTextTest {
    @Test
    void anyBytesComeBack() {
        // These make up whole and broken sequences, encoded surrogates and the replacement character.
        int[] alphabet = {0, 'a', 0x80, 0x90, 0xa0, 0xb2, 0xbd, 0xbf, 0xc0, 0xc3, 0xed, 0xef, 0xf0, 0xff};
        Random random = new Random(1);
        for (int round = 0; round < 50_000; round++) {
            byte[] bytes = new byte[random.nextInt(8)];
            for (int i = 0; i < bytes.length; i++) {
                bytes[i] = (byte) alphabet[random.nextInt(alphabet.length)];
            }
            assertThat(RawText.toUtf8(RawText.fromUtf8(bytes))).isEqualTo(bytes);
        }
    }

    @Test
    void onlyBinaryValuesAreEscaped() {
        String text = "100% 서울 🚀";
        assertThat(RawText.printable(RawText.fromUtf8(text.getBytes(UTF_8)))).isEqualTo(text);
        assertThat(RawText.printable(RawText.fromUtf8(new byte[] {'i', 'd', '%', '\n', -1})))
                .isEqualTo("id%25%0A%FF");
    }
}
