package dev.millrace.databases;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.api.config.Origin;
import dev.millrace.api.config.Registry;
import dev.millrace.api.config.Settings;
import dev.millrace.api.internal.Version1Output;
import dev.millrace.api.load.Output;
import dev.millrace.records.config.YamlReader;
import org.junit.jupiter.api.Test;

class TableOutputTest {
    private static Output output(String more) {
        String yaml = "{host: 127.0.0.1, user: me, database: shop, table: t, mode: insert, " + more + "}";
        return Settings.tree(YamlReader.parse(yaml, Origin.GENERATED), Registry.load(), warning -> {})
                .create(Output.class);
    }

    @Test
    void theDestinationNamesThePortAndTheSchema() {
        Output postgres = output("type: postgresql, port: 5433, schema: sales");
        assertThat(postgres.destination()).isEqualTo("127.0.0.1:5433/shop/sales.t");
        assertThat(((Version1Output) postgres).destinationInVersion1()).isEqualTo("127.0.0.1/shop/t");
        assertThat(output("type: mysql").destination()).isEqualTo("127.0.0.1:3306/shop/t");
    }
}
