package dev.millrace.simulator.machine;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;

class DiskTest {
    private interface Steps {
        void apply(Disk disk) throws IOException;
    }

    @Test
    void keepsAFileWhoseDataAndNameAreSynced() throws IOException {
        assertThat(afterPowerCuts(disk -> createDurably(disk, "/d/a", "xy"))).containsExactly("{/d/a=xy}");
    }

    @Test
    void mayLoseANameWhoseFolderIsNotSynced() throws IOException {
        assertThat(afterPowerCuts(disk -> {
                    disk.create("/d/a", false);
                    append(disk, "/d/a", "xy");
                    disk.sync(disk.get("/d/a"));
                }))
                .containsExactly("{/d/a=xy}", "{}");
    }

    @Test
    void mayLoseTearOrBlankWhatIsNotSynced() throws IOException {
        assertThat(afterPowerCuts(disk -> {
                    createDurably(disk, "/d/a", "x");
                    append(disk, "/d/a", "yz");
                }))
                .containsExactlyInAnyOrder("{/d/a=x}", "{/d/a=xy}", "{/d/a=xyz}", "{/d/a=x00}");
    }

    @Test
    void neverWritesWhatAFailedSyncDropped() throws IOException {
        assertThat(afterPowerCuts(disk -> {
                    createDurably(disk, "/d/a", "x");
                    append(disk, "/d/a", "y").dropUnsyncedWrites();
                    append(disk, "/d/a", "z").sync();
                    assertThat(disk.files("/d").get("/d/a")).asString().isEqualTo("xyz");
                }))
                .containsExactly("{/d/a=x0z}");
    }

    @Test
    void renamesAtomically() throws IOException {
        assertThat(afterPowerCuts(disk -> {
                    createDurably(disk, "/d/a", "old");
                    createDurably(disk, "/d/b", "new");
                    disk.rename("/d/b", "/d/a", true);
                }))
                .containsExactlyInAnyOrder("{/d/a=old, /d/b=new}", "{/d/a=new}");
    }

    @Test
    void ordersTheChangesOfOneFileButNotThoseOfTwo() throws IOException {
        assertThat(afterPowerCuts(disk -> {
                    createDurably(disk, "/d/a", "x");
                    disk.link("/d/b", "/d/a");
                    disk.delete("/d/a");
                }))
                .containsExactlyInAnyOrder("{/d/a=x}", "{/d/a=x, /d/b=x}", "{/d/b=x}");
        assertThat(afterPowerCuts(disk -> {
                    disk.create("/d/a", false);
                    disk.create("/d/b", false);
                }))
                .containsExactlyInAnyOrder("{}", "{/d/a=}", "{/d/b=}", "{/d/a=, /d/b=}");
    }

    @Test
    void writesWhatFitsAndThenFailsUntilSpaceIsFreed() throws IOException {
        Disk disk = new Disk("/d");
        createDurably(disk, "/d/a", "12");
        createDurably(disk, "/d/b", "");
        disk.fill(1, false);
        assertThat(append(disk, "/d/b", "xy").length()).isEqualTo(1);
        assertThatThrownBy(() -> append(disk, "/d/b", "y")).hasMessageContaining("No space left");
        disk.delete("/d/a");
        assertThat(append(disk, "/d/b", "yz").length()).isEqualTo(3);
    }

    /** All that many power cuts leave after the same steps. */
    private static Set<String> afterPowerCuts(Steps steps) throws IOException {
        Set<String> states = new TreeSet<>();
        Random random = new Random(1);
        for (int i = 0; i < 500; i++) {
            Disk disk = new Disk("/d");
            steps.apply(disk);
            disk.cutPower(random);
            Map<String, String> texts = new TreeMap<>();
            disk.files("/d").forEach((path, bytes) -> texts.put(path, new String(bytes, UTF_8).replace('\0', '0')));
            states.add(texts.toString());
        }
        return states;
    }

    private static void createDurably(Disk disk, String path, String text) throws IOException {
        disk.create(path, false);
        append(disk, path, text).sync();
        disk.sync(disk.get("/d"));
    }

    private static Inode.Data append(Disk disk, String path, String text) throws IOException {
        Inode.Data file = (Inode.Data) disk.get(path);
        disk.write(path, file, file.length(), UTF_8.encode(text), text.length());
        return file;
    }
}
