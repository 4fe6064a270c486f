package dev.millrace.sources.taildir;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.testkit.Events;
import java.time.Duration;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class MultilineBudgetTest {
    @Test
    void aLinePastThePatternsBudgetBeginsAnEvent() {
        Multiline rule = new Multiline(Pattern.compile("(.*a){20}b|INFO"), Duration.ZERO);
        assertThat(rule.firstLines(Events.of("INFO", " at", "a".repeat(60), " at", "INFO")))
                .containsExactly(0, 2, 4);
    }
}
