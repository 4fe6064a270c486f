package dev.millrace.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import org.junit.jupiter.api.Test;

class DroppedTableIT extends Commands {
    private String runAndKill() throws Exception {
        try (AgentProcess agent = AgentProcess.millrace(home, "agent", "-f", "agent.conf")) {
            agent.until(() -> Files.exists(home.resolve("lake/shop/orders/data")));

            return agent.printed();
        }
    }

    @Test
    void aSinkSaysThatItCreatesItsTableAgain() throws Exception {
        put("rows.yml", "parser: {type: csv, columns: [{name: n, type: long}]}");
        new Conf()
                .source("r1", "seq", "c1", "totalEvents=5")
                .channel("c1", "file", "checkpointDir=checkpoint", "dataDirs=data")
                .sink(
                        "k1",
                        "iceberg",
                        "c1",
                        "table=shop.orders",
                        "records=rows.yml",
                        "commitInterval=1",
                        "catalog.warehouse=" + home.resolve("lake"))
                .writeIn(home);
        assertThat(runAndKill())
                .contains("Sink k1 creates the table shop.orders")
                .doesNotContain("is gone");
        Files.move(home.resolve("lake/shop/orders"), home.resolve("trash"));
        assertThat(runAndKill()).contains("the table shop.orders is gone", "Sink k1 creates the table shop.orders");
    }
}
