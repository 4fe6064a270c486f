package dev.millrace.sources.taildir;

import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.api.source.Source;
import dev.millrace.testkit.Components;
import java.io.IOException;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NoMatchTest extends TailedFolder {
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "in/app*.log | write app.*[.]log",
                "in | That is a folder",
                "in/ | That is a folder",
                "in/ap.log | in/ap.log yet",
                "*/app.log | set recursive = true"
            })
    void aPatternThatMatchesNothingIsExplained(String pattern, String advice) throws IOException {
        write(beside("app-web.log"), 1);
        TaildirSource settings = (TaildirSource) Components.create(
                Source.class,
                "taildir",
                "filegroups=g all",
                "filegroups.g=" + root + "/" + pattern,
                "filegroups.all=" + beside(".*"));
        assertThat(NoMatch.explain(settings.groups(), new Scan(settings, Map.of()).listings()))
                .singleElement()
                .asString()
                .contains(advice);
    }
}
