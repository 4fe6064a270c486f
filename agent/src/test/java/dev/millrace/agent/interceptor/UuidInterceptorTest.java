package dev.millrace.agent.interceptor;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.api.Batch;
import dev.millrace.api.HeaderValues;
import dev.millrace.api.Interceptor;
import dev.millrace.testkit.Components;
import dev.millrace.testkit.Events;
import dev.millrace.testkit.TestContext;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Test;

class UuidInterceptorTest {
    private static List<String> ids(Batch batch, String... settings) throws IOException {
        Batch result = Components.create(
                        Interceptor.class, "org.apache.flume.sink.solr.morphline.UUIDInterceptor$Builder", settings)
                .intercept(batch, new TestContext());
        return Events.headers(result).stream().map(headers -> headers.get("id")).toList();
    }

    @Test
    void aReplayGetsTheSameIdsHoweverItIsBatched() throws IOException {
        assertThat(ids(Events.ofStream("s", 40, 100)))
                .isEqualTo(ids(Events.ofStream("s", 0, 100)).subList(40, 100));
    }

    @Test
    void distinctEventsNeverShareAnId() throws IOException {
        List<String> all = new ArrayList<>(ids(Events.ofStream("s", 0, 1000)));
        all.addAll(ids(Events.ofStream("t", 0, 1000)));
        all.addAll(ids(Events.of("split", "split", "split").derivedFrom(Events.ofStream("s", 1000, 1001), event -> 0)));
        all.addAll(ids(Events.of("same", "same")));
        all.addAll(ids(Events.of("same", "same")));
        assertThat(all)
                .doesNotHaveDuplicates()
                .map(UUID::fromString)
                .allMatch(id -> id.version() == 4 && id.variant() == 2);
    }

    @Test
    void keepsAnIdUnlessToldNotTo() throws IOException {
        Batch batch = Events.of("a", "b").withHeader("id", HeaderValues.ofTexts(new String[] {"mine", null}));
        assertThat(ids(batch, "prefix=dc-"))
                .satisfiesExactly(
                        id -> assertThat(id).isEqualTo("mine"),
                        id -> assertThat(id).matches("dc-[-0-9a-f]{36}"));
        assertThat(ids(batch, "preserveExisting=false")).doesNotContain("mine");
    }
}
