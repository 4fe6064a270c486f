package dev.millrace.agent.selector;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.api.Batch;
import dev.millrace.api.HeaderValues;
import dev.millrace.testkit.Components;
import dev.millrace.testkit.Events;
import dev.millrace.testkit.TestContext;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

class SelectorsTest {
    private static List<List<String>> shares(Routing routing, Batch batch) throws IOException {
        return routing.splitter().split(batch, new TestContext()).stream()
                .map(Events::bodies)
                .toList();
    }

    @Test
    void anOptionalMappingAddsToTheDefault() throws IOException {
        String[] states = {"CZ", "US", "DE", null};
        Routing routing = Components.create(
                        Selector.class, "multiplexing", "header=state", "mapping.CZ=a", "optional.US=c", "default=b")
                .among(List.of("a", "b", "c"));
        assertThat(shares(
                        routing, Events.of("cz", "us", "de", "none").withHeader("state", HeaderValues.ofTexts(states))))
                .containsExactly(List.of("cz"), List.of("us", "de", "none"), List.of("us"));
        assertThat(routing.routes()).map(Routing.Route::optional).containsExactly(false, false, true);
    }

    @Test
    void balancingIsEvenAndRepeatsItselfForReplayedEvents() throws IOException {
        Routing routing = Components.create(Selector.class, "load_balancing").among(List.of("a", "b", "c"));
        List<List<String>> first = shares(routing, Events.ofStream("s", 0, 3000));
        List<List<String>> replayed = shares(routing, Events.ofStream("s", 1001, 3000));
        for (int i = 0; i < 3; i++) {
            assertThat(first.get(i))
                    .hasSizeBetween(900, 1100)
                    .endsWith(replayed.get(i).toArray(String[]::new));
        }
    }
}
