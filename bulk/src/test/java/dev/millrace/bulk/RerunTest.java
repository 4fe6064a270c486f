package dev.millrace.bulk;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.api.config.ComponentType;
import dev.millrace.api.load.Output;
import java.io.IOException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Whether a run without a diff file loads its own rows once it has finished an earlier commit to an output that appends. */
class RerunTest extends FaultyLoads {
    private String out;

    @BeforeEach
    void appendingOutput() throws IOException {
        ComponentType<Output> files = registry.find(Output.class, "file").orElseThrow();
        register(new ComponentType<>(
                Output.class, files.names(), files.about(), files.settings(), options -> new Output() {
                    @Override
                    public Guarantee guarantee() {
                        return Guarantee.STAGED;
                    }

                    @Override
                    public boolean prefersLargeTasks() {
                        return true;
                    }

                    @Override
                    public Load begin(Job job) throws IOException {
                        return files.factory()
                                .apply(options)
                                .begin(new Job(job.schema(), job.tasks(), job.owner(), true));
                    }
                }));
        out = out(folder + "/out/p");
        put("in/a", "1,a\n");
    }

    private void crash(String config) throws IOException {
        assertThat(crashAt(commitStep(0), () -> run(config, ""))).isTrue();
    }

    @Test
    void unchangedFilesAreNotLoadedAgain() throws IOException {
        crash(files());

        assertThat(run(files(), "").written()).isEqualTo(1);
        assertThat(output().finishedLines()).containsExactly("1,a");
    }

    @Test
    void rowsInTheConfigAreNotLoadedAgain() throws IOException {
        String config = "in: {type: config, columns: [{name: id, type: long}], values: [[[1]]]}\n" + out;
        crash(config);
        run(config, "");

        assertThat(output().finishedLines()).containsExactly("1");
    }

    @Test
    void otherFiltersMakeAnotherLoad() throws IOException {
        crash(files() + "filters: [{type: row, where: id > 0}]");
        run(files(), "");

        assertThat(output().finishedLines()).containsExactly("1,a", "1,a");
    }

    @Test
    void anInputThatCannotShowThatItIsUnchangedIsRead() throws IOException {
        String config = in("").replace(
                                "type: file, path_prefix: " + folder + "/in/",
                                "type: command, command: cat " + folder + "/in/a")
                + out;
        crash(config);
        put("in/a", "2,b\n");
        run(config, "");

        assertThat(output().finishedLines()).containsExactly("1,a", "2,b");
    }

    @Test
    void filesThatWereCombinedIntoOneTaskAreNotLoadedAgain() throws IOException {
        put("in/b", "2,b\n");
        crash(files());
        run(files(), "");
        assertThat(output().finishedLines()).containsExactly("1,a", "2,b");
    }
}
