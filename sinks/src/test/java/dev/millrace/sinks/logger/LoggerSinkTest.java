package dev.millrace.sinks.logger;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.api.HeaderValues;
import dev.millrace.api.sink.Sink;
import dev.millrace.testkit.Components;
import dev.millrace.testkit.Events;
import org.junit.jupiter.api.Test;

class LoggerSinkTest {
    @Test
    void showsTheStartOfABodyWithoutControlCharacters() {
        LoggerSink sink = (LoggerSink) Components.create(Sink.class, "logger", "maxBytesToLog=4");

        assertThat(sink.describe(Events.of("hi\nthere").withHeader("k", HeaderValues.of("a\rb")), 0))
                .isEqualToNormalizingWhitespace("Event: { headers:{k=a.b} body: 68 69 0A 74 hi.t }");
    }
}
