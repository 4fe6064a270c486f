package dev.millrace.records;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.api.page.ColumnType;
import dev.millrace.api.page.Field;
import dev.millrace.api.page.Schema;
import java.util.List;
import org.junit.jupiter.api.Test;

class TableTest {
    @Test
    void wideCharactersLineUpAndControlCharactersAreSpeltOut() {
        assertThat(new Table(
                                new Schema(List.of(new Field("v", ColumnType.STRING))),
                                List.of(List.of("서울"), List.of("a\n\033")))
                        .horizontal()
                        .lines())
                .containsExactly(
                        "+----------+", "| v:string |", "+----------+", "|     서울 |", "|  a\\n\\x1b |", "+----------+");
    }
}
