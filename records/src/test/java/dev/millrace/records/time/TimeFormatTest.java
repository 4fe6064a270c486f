package dev.millrace.records.time;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.LongRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TimeFormatTest {
    private static final ZoneId NEW_YORK = ZoneId.of("America/New_York");
    private static final List<String> WHOLE = List.of(
            "%F %T.%N %z",
            "%Y%m%d%H%M%S%9N%:z",
            "%a, %-d %^b %Y %l:%M:%S.%N %p %z",
            "%s.%N",
            "%d/%m/%Y %H:%M:%S.%N %z",
            "%Y-%j %T.%N %Z",
            "%G-W%V-%u %T.%N %z",
            "%Y %U %A %T.%N %z",
            "%Y %W %w %T.%N %z",
            "%C%y %B %e %k:%M:%S.%N %z");

    private static Optional<Instant> parse(String format, String text) {
        return new TimeParser(TimeFormat.of(format), NEW_YORK, LocalDate.EPOCH).parse(text);
    }

    @Property(seed = "5609", tries = 3000)
    void whatIsWrittenIsReadBack(
            @ForAll @LongRange(max = 4_000_000_000L) long seconds,
            @ForAll @IntRange(max = 999_999_999) int nanos,
            @ForAll @IntRange(max = 8) int format) {
        Instant time = Instant.ofEpochSecond(seconds, nanos);
        assertThat(parse(WHOLE.get(format), new TimePrinter(TimeFormat.of(WHOLE.get(format)), NEW_YORK).print(time)))
                .contains(time);
    }

    @ParameterizedTest
    @CsvSource({
        "%F %T %Z, 2021-07-01 12:00:00 PDT, 2021-07-01T19:00:00Z",
        "%F %R, 2021-11-07 01:30, 2021-11-07T05:30:00Z",
        "%F %R, 2021-03-14 02:30, 2021-03-14T07:30:00Z",
        "%FT%T.%L%z, 2021-1-2T3:4:5Z, 2021-01-02T03:04:05Z",
        "%F %T %z, 2021-01-02 09:00:00 Asia/Seoul, 2021-01-02T00:00:00Z",
        "%FT%T.%L000%z, 2024-01-02T03:04:05.678000+0900, 2024-01-01T18:04:05.678Z",
        "%FT%T.%6N000Z, 2024-01-02T03:04:05.678901000Z, 2024-01-02T08:04:05.678901Z",
        "%FT%T.%L000%z, 2024-01-02T03:04:05+0900, 2024-01-01T18:04:05Z",
        "%Q, -1500, 1969-12-31T23:59:58.5Z"
    })
    void reads(String format, String text, Instant expected) {
        assertThat(parse(format, text)).contains(expected);
    }

    @ParameterizedTest
    @CsvSource({
        "%F, 2021-02-30",
        "%F, 2021-02-03 10:00:00",
        "%m/%d/%Y, 1/2/21",
        "%I %p, 13 PM",
        "%T, 24:00:01",
        "%T %z, 03:04:05 PM",
        "%T.%L000, 03:04:05.678901",
        "%b, Foo"
    })
    void refuses(String format, String text) {
        assertThat(parse(format, text)).isEmpty();
    }

    @Test
    void aJavaPatternIsNamedAsTheMistake() {
        assertThatThrownBy(() -> TimeFormat.of("yyyy-MM-dd")).hasMessageContaining("Ruby-style");
    }
}
