package dev.millrace.cli;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;

/** A page of the manual. */
record Markdown(String text) {
    static final Path CHECKOUT = Path.of("..").toAbsolutePath().normalize();
    private static final Pattern FENCED = Pattern.compile("(?ms)^ *```(\\w*)\\n(.*?)^ *```$");
    private static final Pattern LINK = Pattern.compile("]\\(([^)\\s]+)\\)");
    private static final Pattern HEADING = Pattern.compile("(?m)^#+ (.*)$");

    record CodeBlock(String language, String code) {}

    static Markdown read(Path file) throws IOException {
        return new Markdown(Files.readString(file));
    }

    List<CodeBlock> codeBlocks() {
        return FENCED.matcher(text)
                .results()
                .map(block -> new CodeBlock(block.group(1), block.group(2)))
                .toList();
    }

    /** The targets of the links and images that name no scheme, such as {@code bulk.md#run}. */
    List<String> relativeLinks() {
        return LINK.matcher(prose().replaceAll("`[^`\\n]*`", ""))
                .results()
                .map(link -> link.group(1))
                .filter(target -> !target.matches("\\w+:.*"))
                .toList();
    }

    /** The anchors that GitHub gives the headings. It numbers those that repeat. */
    Set<String> anchors() {
        Set<String> anchors = new HashSet<>();
        HEADING.matcher(prose()).results().forEach(heading -> {
            String name = heading.group(1)
                    .toLowerCase(Locale.ROOT)
                    .replaceAll("(?U)[^\\w -]", "")
                    .replace(' ', '-');
            String anchor = name;
            for (int repeat = 1; !anchors.add(anchor); repeat++) {
                anchor = name + "-" + repeat;
            }
        });
        return anchors;
    }

    private String prose() {
        return FENCED.matcher(text).replaceAll("");
    }
}
