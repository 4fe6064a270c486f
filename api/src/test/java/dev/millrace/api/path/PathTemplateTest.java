package dev.millrace.api.path;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.api.Batch;
import dev.millrace.api.BatchBuilder;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.LongRange;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PathTemplateTest {
    private static final long TIME = 1_709_622_489_123L;
    private static final Clock CLOCK = Clock.fixed(Instant.parse("2030-01-02T03:04:05Z"), ZoneOffset.UTC);
    private static final TimeRule UTC = new TimeRule(ZoneOffset.UTC, false, ChronoUnit.SECONDS, 1);

    private static List<String> expand(String template, TimeRule rule, String... timestamps) {
        BatchBuilder events = new BatchBuilder();
        for (String timestamp : timestamps) {
            events.add("").header("timestamp", timestamp).header("app.name", "shop" + timestamp.length());
        }
        Batch batch = events.build(86_400_000);
        PathTemplate compiled = new PathTemplate(template, rule, CLOCK);
        List<String> texts = new ArrayList<>();
        while (texts.size() < batch.size()) {
            int end = compiled.run(batch, texts.size());
            texts.addAll(Collections.nCopies(end - texts.size(), compiled.text()));
        }
        return texts;
    }

    @ParameterizedTest
    @CsvSource({
        "%Y %y %m %n %d %e %j %D, 2024 24 03 3 05 5 065 03/05/24",
        "%H %k %I %l %M %S %z, 07 7 07 7 08 09 +0000",
        "%s %t, 1709622489 1709622489123",
        "100%% %q%{absent}%{app.name} %-, 100% shop13 %-"
    })
    void escapes(String template, String expected) {
        assertThat(expand(template, UTC, Long.toString(TIME))).containsExactly(expected);
    }

    @Test
    void roundingGoesDownOnTheWallClockAndSparesTheRawTime() {
        TimeRule rule = new TimeRule(ZoneId.of("Asia/Kolkata"), false, ChronoUnit.HOURS, 5);

        assertThat(expand("%H%M%S %t", rule, Long.toString(TIME))).containsExactly("100000 " + TIME);
    }

    @Test
    void aTimestampThatIsNoTimeMeansTheArrival() {
        assertThat(expand("%Y-%m-%d", UTC, "yesterday", "", "9223372036854775807", "1.5"))
                .containsOnly("1970-01-02");
    }

    @Test
    void theClockWinsIfAskedFor() {
        assertThat(expand("%Y", new TimeRule(ZoneOffset.UTC, true, ChronoUnit.SECONDS, 1), "0"))
                .containsExactly("2030");
    }

    @Test
    void aHeaderThatChangesEndsTheRun() {
        assertThat(expand("%{app.name}", UTC, "1", "2", "33", "4")).containsExactly("shop1", "shop1", "shop2", "shop1");
    }

    /** The days around the end of summer time on Lord Howe Island, whose clocks move by half an hour. */
    @Property(seed = "6481", tries = 100)
    void rememberingAnAnswerNeverChangesIt(
            @ForAll @Size(min = 1, max = 60) List<@LongRange(min = -600, max = 600) Long> steps) {
        String[] times = steps.stream()
                .sorted()
                .map(step -> Long.toString(1_712_415_600_000L + step * 170_000))
                .toArray(String[]::new);
        for (String template : List.of("%d", "%d %H %z", "%M", "%s")) {
            for (ChronoUnit unit : List.of(ChronoUnit.SECONDS, ChronoUnit.MINUTES, ChronoUnit.HOURS)) {
                TimeRule rule = new TimeRule(ZoneId.of("Australia/Lord_Howe"), false, unit, 7);
                assertThat(expand(template, rule, times))
                        .isEqualTo(Stream.of(times)
                                .map(time -> expand(template, rule, time).get(0))
                                .toList());
            }
        }
    }
}
