package dev.millrace.bulk.run;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.api.config.Origin;
import dev.millrace.api.load.Data;
import dev.millrace.records.config.YamlReader;
import java.nio.file.Path;
import java.util.Optional;
import org.junit.jupiter.api.Test;

/** Journals and resume files hold these values, so a change to one strands what a failed run has left. */
class LoadIdentityTest {
    private static final Data CONFIG = Data.of(
            YamlReader.parse("{in: {type: file, parser: {z: 1.5, a: null}}, filters: [{type: f}]}", Origin.GENERATED)
                    .plain());

    private static LoadIdentity identity(Optional<Path> diff) {
        RunFiles files = new RunFiles(
                Path.of("/missing/x/../c.yml"), diff, Optional.empty(), Optional.empty(), Path.of("/missing"));
        return LoadIdentity.of(files, CONFIG, "/out/p");
    }

    @Test
    void theDigestsNeverChange() {
        assertThat(identity(Optional.empty())).isEqualTo(new LoadIdentity("a73f1831d9b0", "/out/p", "622f0bd57078"));
        assertThat(identity(Optional.of(Path.of("/missing/diff.yml"))).owner()).isEqualTo("d6b034dd5417");
    }
}
