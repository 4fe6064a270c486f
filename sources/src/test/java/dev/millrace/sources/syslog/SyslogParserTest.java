package dev.millrace.sources.syslog;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.api.Batch;
import dev.millrace.api.BatchBuilder;
import dev.millrace.api.BoundedRegex;
import dev.millrace.testkit.Events;
import dev.millrace.testkit.TestClock;
import java.time.Clock;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SyslogParserTest {
    private static Batch parse(String message, SyslogParser.Field... kept) {
        BatchBuilder events = new BatchBuilder();
        new SyslogParser(Set.of(kept), false, Optional.empty()).add(message.getBytes(UTF_8), new TestClock(), events);
        return events.build(0);
    }

    @Test
    void readsTheFieldsOfRfc5424() {
        Batch event = parse("<165>1 2024-03-05T16:08:09.123+09:00 web-1 app - - 안녕");
        assertThat(event.text(0)).isEqualTo("app - - 안녕");
        assertThat(event.headersOf(0))
                .isEqualTo(Map.of(
                        "Facility",
                        "20",
                        "Severity",
                        "5",
                        "priority",
                        "165",
                        "version",
                        "1",
                        "host",
                        "web-1",
                        "timestamp",
                        Long.toString(Events.TIME)));
    }

    @ParameterizedTest
    @CsvSource({
        "Mar  5 07:00:00, 2024-03-05T07:00:00Z",
        "Dec 31 23:59:59, 2023-12-31T23:59:59Z",
        "Mar 20 00:00:00, 2024-03-20T00:00:00Z",
        "Feb 29 01:00:00, 2024-02-29T01:00:00Z"
    })
    void anRfc3164TimeGetsAYearCloseToNow(String time, Instant expected) {
        assertThat(parse("<13>" + time + " host text").header("timestamp").number(0))
                .isEqualTo(expected.toEpochMilli());
    }

    @Test
    void keptFieldsStayInTheBody() {
        assertThat(parse("<13>Mar  5 07:00:00 host text", SyslogParser.Field.PRIORITY, SyslogParser.Field.HOSTNAME)
                        .text(0))
                .isEqualTo("<13>host text");
    }

    @Property(seed = "4448")
    void aDamagedMessageIsStillOneEventWithItsText(
            @ForAll @IntRange(max = 30) int at,
            @ForAll @net.jqwik.api.constraints.CharRange(from = ' ', to = '~') char noise,
            @ForAll boolean old) {
        StringBuilder message = new StringBuilder(
                old
                        ? "<13>Mar  5 07:00:00 host.example.org the text"
                        : "<13>1 2024-03-05T07:08:09+09:00 host the text");
        message.setCharAt(at, noise);
        assertThat(Events.bodies(parse(message.toString())))
                .singleElement()
                .asString()
                .endsWith("the text");
    }

    @Test
    void aMessagePastTheBudgetOfTheUsersFormatIsKeptWholeAndMarked() {
        SyslogParser.Format format = new SyslogParser.Format(
                new BoundedRegex("<(13)>()()()(.*a){20}b"), Optional.empty(), "", Optional.empty());
        String message = "<13>" + "a".repeat(60);
        BatchBuilder events = new BatchBuilder();
        new SyslogParser(Set.of(), false, Optional.of(format)).add(message.getBytes(UTF_8), Clock.systemUTC(), events);
        Batch batch = events.build(0);
        assertThat(batch.text(0)).isEqualTo(message);
        assertThat(batch.header("flume.syslog.status").text(0)).isEqualTo("Invalid");
    }
}
