package dev.millrace.cli;

import static dev.millrace.cli.Markdown.CHECKOUT;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class LinksTest {
    @Test
    void everyRelativeLinkLeadsToAFileAndAHeading() throws IOException {
        List<String> broken = new ArrayList<>();
        for (Path page : pages()) {
            for (String link : Markdown.read(page).relativeLinks()) {
                if (!leadsSomewhere(page, link)) {
                    broken.add(CHECKOUT.relativize(page) + ": " + link);
                }
            }
        }
        assertThat(broken).isEmpty();
    }

    @Test
    void aMissingFileOrHeadingIsNoticed() throws IOException {
        Path readme = CHECKOUT.resolve("README.md");
        assertThat(Markdown.read(readme).relativeLinks()).contains("#limits", "docs/monitor.png");
        assertThat(leadsSomewhere(readme, "docs/absent.md")).isFalse();
        assertThat(leadsSomewhere(readme, "docs/bulk.md#absent")).isFalse();
    }

    private static boolean leadsSomewhere(Path page, String link) throws IOException {
        String[] parts = link.split("#", 2);
        Path target = parts[0].isEmpty() ? page : page.resolveSibling(parts[0]);
        return Files.exists(target)
                && (parts.length == 1 || Markdown.read(target).anchors().contains(parts[1]));
    }

    private static List<Path> pages() throws IOException {
        try (Stream<Path> top = Files.list(CHECKOUT);
                Stream<Path> docs = Files.walk(CHECKOUT.resolve("docs"))) {
            return Stream.concat(top, docs)
                    .filter(file -> file.toString().endsWith(".md"))
                    .toList();
        }
    }
}
