package dev.millrace.cli;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;

/** A page of the manual. */
record Markdown(String text) {
    static final Path CHECKOUT = Path.of("..").toAbsolutePath().normalize();
    private static final Pattern FENCED = Pattern.compile("(?ms)^ *```(\\w*)\\n(.*?)^ *```$");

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
}
