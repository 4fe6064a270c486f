package dev.millrace.plugins;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.api.Batch;
import dev.millrace.api.sink.Serializer;
import dev.millrace.testkit.TestContext;
import java.io.IOException;
import java.io.OutputStream;
import org.junit.jupiter.api.Test;

class CheckedSerializerTest {
    /** An encoder as it was written for 0.1. */
    public static final class Buffering implements Serializer.Encoder {
        @Override
        public void write(Batch batch, int from, int to) {}

        public void cut() {}
    }

    private static Serializer.Encoder open(Serializer.Encoder encoder) throws IOException {
        return new CheckedSerializer((out, context) -> encoder)
                .open(OutputStream.nullOutputStream(), new TestContext());
    }

    @Test
    void onlyAnEncoderWhoseFlushWouldNeverBeCalledIsRefused() throws IOException {
        Serializer.Encoder plain = (batch, from, to) -> {};
        assertThat(open(plain)).isSameAs(plain);
        assertThatThrownBy(() -> open(new Buffering())).hasMessageContaining("CHANGELOG.md");
    }
}
