package dev.millrace.storage.commit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.api.Scheduler;
import dev.millrace.storage.LocalFiles;
import dev.millrace.storage.Location;
import dev.millrace.storage.StagingStore;
import dev.millrace.storage.StoreOptions;
import dev.millrace.storage.Stores;
import dev.millrace.storage.TruncatingStore;
import dev.millrace.storage.commit.LocatedFile.State;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FileCommitterTest {
    private static final String PREFIX = ".millrace-owner-";

    @TempDir
    Path folder;

    private TruncatingStore store;
    private TruncatingCommitter committer;

    @BeforeEach
    void openStore() throws IOException {
        store = Stores.open(Location.LOCAL, StoreOptions.DEFAULT, TruncatingStore.class);
        committer = new TruncatingCommitter(store, PREFIX);
    }

    private String name(int number) {
        return folder + "/part" + number;
    }

    private PendingFile stageWhole(FileCommitter committer, String text) throws IOException {
        WholeFile file = committer.stage(folder.toString());
        file.out().write(text.getBytes(UTF_8));
        file.close();
        return file.describe();
    }

    private LocatedFile locate(PendingFile file) throws IOException {
        return committer.locate(List.of(file), List.of(name(0), name(1))).get(0);
    }

    @Test
    void wholeFilesNeedOnlyAStoreThatStagesAndReplaceNothing() throws IOException {
        StagingStore staging = (StagingStore) Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {StagingStore.class},
                (proxy, method, arguments) -> method.invoke(store, arguments));
        FileCommitter plain = new FileCommitter(staging, PREFIX);
        Files.writeString(Path.of(name(0)), "theirs");
        PendingFile file = stageWhole(plain, "ours");

        assertThat(plain.publish(plain.locate(List.of(file), List.of()).get(0), this::name))
                .isEqualTo(name(1));

        assertThat(plain.locate(List.of(file), List.of(name(0), name(1))))
                .containsExactly(new LocatedFile(file, State.PUBLISHED, name(1)));
        assertThat(Path.of(name(0))).hasContent("theirs");
        assertThat(Path.of(name(1))).hasContent("ours");
    }

    @Test
    void aFileWithBothNamesIsNotPublishedTwice() throws IOException {
        PendingFile file = stageWhole(committer, "ours");
        Files.createLink(Path.of(name(1)), Path.of(file.hidden()));

        assertThat(committer.publish(locate(file), this::name)).isEqualTo(name(1));
        assertThat(LocalFiles.list(folder)).containsExactly(Path.of(name(1)));
    }

    /** Writing in place keeps the inode, as if a later file had reused it. */
    @ParameterizedTest
    @ValueSource(strings = {"our", "Ours", "ours and more"})
    void anotherFileWithTheIdentityOfAWholeOneIsNoProof(String other) throws IOException {
        PendingFile file = stageWhole(committer, "ours");
        Files.writeString(Path.of(committer.publish(locate(file), this::name)), other);

        assertThat(locate(file).state()).isEqualTo(State.MISSING);
    }

    @ParameterizedTest
    @ValueSource(strings = {"part0", "part0.tmp"})
    void anotherCommitterRecoversFromTheRecordAlone(String inUseName) throws IOException {
        String inUse = folder + "/" + inUseName;
        GrowingFile file = committer.stageGrowing(folder.toString());
        file.out().write("committed".getBytes(UTF_8));
        file.sync(" end".getBytes(UTF_8));
        PendingFile record = file.describe(inUse);
        file.committed(taken -> inUse);
        file.out().write(" and not".getBytes(UTF_8));
        file.sync(new byte[0]);
        file.abandon();
        stageWhole(committer, "never committed");
        PendingFile foreign = stageWhole(new FileCommitter(store, ".millrace-other-"), "another owner's");

        committer = new TruncatingCommitter(store, PREFIX);
        LocatedFile located = locate(record);
        assertThat(located.state()).isEqualTo(State.STAGED);
        assertThat(committer.truncate(List.of(located), Scheduler.system())).isEmpty();
        committer.publish(located, this::name);
        committer.discard(folder.toString(), List.of());

        assertThat(LocalFiles.list(folder)).containsExactlyInAnyOrder(Path.of(name(0)), Path.of(foreign.hidden()));
        assertThat(Path.of(name(0))).hasContent("committed end");
    }
}
