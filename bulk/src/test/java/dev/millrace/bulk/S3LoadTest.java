package dev.millrace.bulk;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.millrace.api.config.Registry;
import dev.millrace.api.config.Settings;
import dev.millrace.api.load.Input;
import dev.millrace.api.load.Output;
import dev.millrace.bulk.output.FileOutput;
import dev.millrace.records.config.YamlReader;
import dev.millrace.storage.Store;
import dev.millrace.storage.StoreOptions;
import dev.millrace.storage.Stores;
import dev.millrace.storage.UploadStore;
import dev.millrace.testkit.S3Server;
import dev.millrace.testkit.Scratch;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class S3LoadTest extends Loads {
    private final S3Server s3 = S3Server.shared();
    private final String name = Scratch.name();

    private String toS3() {
        return in("") + out("s3://lake/" + name + "/p");
    }

    private Map<String, String> objects() {
        assertThat(s3.uploads(name + "/")).isEmpty();
        return s3.keys(name + "/").stream()
                .collect(Collectors.toMap(
                        key -> key.substring(name.length() + 1), key -> new String(s3.bytes(key), UTF_8)));
    }

    @Test
    void aRunReplacesTheEarlierPartsAndNoOthers() throws IOException {
        s3.put(name + "/p1000.00.csv", "of a load with the prefix p1");
        put("in/a", "1,a\n");
        put("in/b", "2,b\n");
        run(toS3(), "");
        assertThat(objects())
                .containsEntry("p000.00.csv", "1,a\n")
                .containsEntry("p001.00.csv", "2,b\n")
                .hasSize(3);
        Files.delete(folder.resolve("in/a"));
        run(toS3(), "");
        assertThat(objects()).containsEntry("p000.00.csv", "2,b\n").containsOnlyKeys("p000.00.csv", "p1000.00.csv");
    }

    @Test
    void aFailedRunChangesNothingAndIsResumed() throws IOException {
        put("in/a", "1,a\n");
        run(toS3(), "");
        put("in/a", "3,c\n");
        put("in/b", "bad\n");
        assertThatThrownBy(() -> run(toS3(), "")).hasMessageContaining("in/b:1");
        assertThat(objects()).isEqualTo(Map.of("p000.00.csv", "1,a\n"));
        assertThatThrownBy(() -> run(toS3() + "exec: {max_threads: 1}", "r")).hasMessageContaining("in/b:1");
        put("in/b", "4,d\n");
        run(toS3() + "exec: {max_threads: 1}", "r");
        assertThat(notes).contains("Resuming with 1 of 2 tasks done");
        assertThat(objects()).isEqualTo(Map.of("p000.00.csv", "3,c\n", "p001.00.csv", "4,d\n"));
    }

    @Test
    void aCommitThatAnOutageInterruptsIsFinishedByTheNextRun() throws IOException {
        put("in/a", "1,a\n");
        run(toS3(), "c");
        put("in/b", "2,b\n");
        put("in/c", "3,c\n");
        Registry sound = registry;
        AtomicInteger completions = new AtomicInteger();
        register(FileOutput.type(root -> {
            Store real = Stores.open(root, StoreOptions.DEFAULT);
            return (Store) Proxy.newProxyInstance(
                    getClass().getClassLoader(), new Class<?>[] {UploadStore.class}, (proxy, method, arguments) -> {
                        if (method.getName().equals("complete") && completions.incrementAndGet() == 2) {
                            throw new IOException("the network is down");
                        }
                        return method.invoke(real, arguments);
                    });
        }));
        assertThatThrownBy(() -> run(toS3(), "c")).hasMessageContaining("the network is down");
        registry = sound;
        run(toS3(), "c");
        assertThat(objects()).isEqualTo(Map.of("p000.00.csv", "1,a\n", "p001.00.csv", "2,b\n", "p002.00.csv", "3,c\n"));
    }

    @Test
    void embulksKeysWorkAndEachObjectIsLoadedOnce() throws IOException {
        String connection = "bucket: lake, endpoint: '" + s3.endpoint() + "', access_key_id: " + S3Server.KEY
                + ", secret_access_key: " + S3Server.SECRET;
        String config = "in: {type: s3, " + connection + ", path_prefix: " + name
                + "-in/day-, path_match_pattern: '\\.csv$', total_file_count_limit: 2,"
                + " parser: {type: csv, columns: [{name: id, type: long}, {name: v, type: string}]}}\n"
                + "out: {type: s3, " + connection + ", path_prefix: " + name
                + "/out, file_ext: .csv, partition_by: [v], formatter: {type: csv, newline: LF, header_line: false}}";
        for (int day = 0; day < 4; day++) {
            s3.put(name + "-in/day-" + day + ".csv", day + ",x");
        }
        s3.put(name + "-in/day-9.txt", "not wanted");
        put("diff.yml", "in: {last_path: " + name + "-in/day-0.csv}");
        assertThat(List.of(
                        run(config, "c").read(),
                        run(config, "c").read(),
                        run(config, "c").read()))
                .containsExactly(2L, 1L, 0L);
        assertThat(objects()).containsOnlyKeys("v=x/out.000.00.csv", "v=x/out.001.00.csv", "v=x/out.002.00.csv");
        assertThat(objects().values().stream().map(text -> text.substring(0, 1)))
                .containsExactlyInAnyOrder("1", "2", "3");
        assertThat(folder.resolve("diff.yml")).content().doesNotContain(S3Server.SECRET);
    }

    @Test
    void parquetIsWrittenAndReadInPlace() throws IOException {
        put("in/a", "1,a\n2,b\n");
        run(
                in("") + "out: {type: file, path_prefix: 's3a://lake/" + name
                        + "/', file_ext: parquet, formatter: {type: parquet}}",
                "");
        run(
                "in: {type: file, path_prefix: 's3n://lake/" + name + "/', parser: {type: parquet}}\n"
                        + out(folder + "/out/p"),
                "");
        assertThat(output().finishedLines()).containsExactly("1,a", "2,b");
    }

    @Test
    void partsThatAClusterHasNumberedWithGapsAreReplacedToo() throws IOException {
        put("in/a", "1,a\n");
        put("config.yml", toS3());
        LoadConfig config =
                new LoadConfig(Settings.tree(YamlReader.read(folder.resolve("config.yml")), registry, warning -> {}));
        try (Input.Plan plan = config.input().plan(Input.Purpose.FULL_RUN)) {
            Output.Job job = new Output.Job(plan.schema(), 2000, "owner", false);
            try (Output.Load load = config.output().begin(job);
                    Output.Load remote = config.output().attach(job, load.share());
                    Output.Writer writer = remote.open(1500)) {
                plan.read(
                        plan.tasks().get(0), page -> writer.encode(page.read()).write());
                writer.finish();
                load.adopt(List.of(writer.report()), false);
                load.commit(List.of(writer.report()));
            }
        }
        assertThat(objects()).containsEntry("p1500.00.csv", "1,a\n");

        run(toS3(), "");

        assertThat(objects().keySet()).filteredOn(key -> key.endsWith(".csv")).containsExactly("p000.00.csv");
    }
}
