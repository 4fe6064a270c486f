package dev.millrace.bulk.run;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class CountsTest {
    @Test
    void oneRowIsNamedInTheSingular() {
        assertThat(new Counts(1, 1, 0)).hasToString("1 row read, 1 written, 0 rejected");
        assertThat(new Counts(1200, 1199, 1)).hasToString("1,200 rows read, 1,199 written, 1 rejected");
    }
}
