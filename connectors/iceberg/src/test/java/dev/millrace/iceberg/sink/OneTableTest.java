package dev.millrace.iceberg.sink;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.api.sink.Sink;
import dev.millrace.api.sink.SinkWriter;
import dev.millrace.iceberg.Tables;
import dev.millrace.iceberg.catalog.OpenCatalog;
import dev.millrace.iceberg.table.Compaction;
import dev.millrace.testkit.Events;
import dev.millrace.testkit.S3Server;
import dev.millrace.testkit.Scratch;
import dev.millrace.testkit.SinkHarness;
import dev.millrace.testkit.SinkMember;
import dev.millrace.testkit.TakeoverContract;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import org.apache.iceberg.Table;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** One table on S3, in a JDBC catalog. */
class OneTableTest extends TakeoverContract {
    static final String NUMBERS = "parser: {type: csv, columns: [{name: n, type: long}]}";

    private final String name = Scratch.name();

    @TempDir
    Path folder;

    private Tables tables() {
        return Tables.onS3(folder, name);
    }

    @Override
    protected Sink newSink() throws IOException {
        return tables().sink(folder, NUMBERS, "partitionBy=bucket(2, n)");
    }

    @Override
    protected List<String> delivered() throws IOException {
        return tables().rows("shop.orders");
    }

    @Override
    protected List<String> leftovers() throws IOException {
        return tables().unreferenced("shop.orders");
    }

    @Test
    void aCommitIsLookedUpAfterAnotherEngineHasRewrittenItsFilesAndExpiredItsSnapshot() throws Exception {
        SinkMember member = member().open().deliver(10).deliver(10).deliver(10);
        member.write(10);
        member.prepare();
        member.commitAtDestination();
        member.close();
        try (OpenCatalog catalog = tables().open()) {
            Table table = catalog.find("shop.orders").orElseThrow();
            assertThat(new Compaction(catalog, table, Clock.systemUTC()).run(Duration.ZERO, () -> false))
                    .isEqualTo(8);
            table.newAppend().commit();
            table.expireSnapshots().expireOlderThan(Long.MAX_VALUE).commit();
            assertThat(table.snapshots()).hasSize(1);
        }
        assertThat(member.open().tookEffect).isTrue();
        assertHolds(40);
    }

    @Test
    void secretsReachNeitherTheStateNorTheTableNorAnError() throws Exception {
        SinkHarness context = new SinkHarness();
        Sink sink = tables().sink(
                        folder,
                        NUMBERS,
                        "catalog.s3.access-key-id=" + S3Server.KEY,
                        "catalog.s3.secret-access-key=" + S3Server.SECRET);
        try (SinkWriter writer = sink.open(context)) {
            writer.write(Events.of("1"));
            context.commit(writer);
        }
        assertThat(context.progress().toString()).contains("catalog.db").doesNotContain(S3Server.SECRET);
        assertThat(S3Server.shared().keys(name + "/"))
                .isNotEmpty()
                .noneMatch(key -> new String(S3Server.shared().bytes(key), UTF_8).contains(S3Server.SECRET));
        Sink unreachable = tables().sink(
                        folder,
                        NUMBERS,
                        "catalog.uri=jdbc:postgresql://127.0.0.1:" + Scratch.port() + "/x?password=QQQQ");
        assertThatThrownBy(() -> unreachable.open(context))
                .hasMessageContaining("cannot open the catalog")
                .hasMessageNotContaining("QQQQ")
                .hasNoCause();
        assertThatThrownBy(unreachable::probe).hasMessageNotContaining("QQQQ");
    }

    @Test
    void aProbeCreatesNothing() throws Exception {
        assertThat(newSink().probe().orElseThrow()).contains("will create the catalog", "can write in s3://lake/");
        assertThat(folder.resolve("catalog.db")).doesNotExist();
        assertThat(S3Server.shared().keys(name + "/")).isEmpty();
        member().open().stop();
        assertThat(newSink().probe().orElseThrow()).contains("can take the rows");
    }
}
