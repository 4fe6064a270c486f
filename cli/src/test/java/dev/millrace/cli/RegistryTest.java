package dev.millrace.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.api.config.Plugin;
import dev.millrace.api.config.Registry;
import org.junit.jupiter.api.Test;

class RegistryTest {
    @Test
    void everyPluginOffersTheKindsOfItsTypes() {
        assertThat(Registry.load().plugins()).isNotEmpty();
        for (Plugin plugin : Registry.load().plugins()) {
            assertThat(plugin.types()).allMatch(type -> plugin.offers(type.kind()));
        }
    }
}
