package dev.millrace.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.millrace.api.config.Plugin;
import dev.millrace.api.config.Spelling;
import dev.millrace.storage.LocalFiles;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** Writes the skeleton of a plugin, from the templates among the resources. */
@Command(name = "new", description = "Writes the skeleton of a plugin, which runs as it is.")
final class NewCommand implements Callable<Integer> {
    static final List<String> KINDS = List.of(
            "ruby-input",
            "ruby-filter",
            "ruby-output",
            "ruby-parser",
            "ruby-formatter",
            "java-input",
            "java-filter",
            "java-output",
            "java-interceptor",
            "java-source",
            "java-sink");

    // Each maps the path of a file to write to the name of its template.
    private static final Map<String, String> RUBY_FILES = Map.of(
            "README.md", "ruby-README.md",
            "Gemfile", "ruby-Gemfile",
            "Rakefile", "ruby-Rakefile",
            "LICENSE.txt", "ruby-LICENSE.txt",
            ".gitignore", "ruby-gitignore",
            "@PROJECT@.gemspec", "ruby.gemspec",
            "lib/embulk/@CATEGORY@/@NAME@.rb", "ruby-@CATEGORY@.rb");
    private static final Map<String, String> JAVA_FILES = Map.ofEntries(
            Map.entry("README.md", "java-README.md"),
            Map.entry("pom.xml", "java-pom.xml"),
            Map.entry("src/main/java/example/@CLASS@.java", "java-@CATEGORY@.txt"),
            Map.entry("src/main/resources/META-INF/services/" + Plugin.class.getName(), "java-service.txt"));

    @Parameters(
            index = "0",
            paramLabel = "KIND",
            description =
                    "ruby- and input, filter, output, parser or formatter; or java- and input, filter, output, interceptor, source or sink.")
    String kind = "";

    @Parameters(index = "1", paramLabel = "NAME", description = "The type by which configs name it.")
    String name = "";

    @Override
    public Integer call() throws IOException {
        if (!KINDS.contains(kind)) {
            throw new IOException("write one of " + String.join(", ", KINDS) + Spelling.hint(kind, KINDS));
        }
        if (!name.matches("[a-z][a-z0-9_-]*")) {
            throw new IOException("write a name of small letters, digits and underscores");
        }
        Path folder = Files.createDirectory(Path.of(project()));
        Map<String, String> files = isRuby() ? RUBY_FILES : JAVA_FILES;
        for (Map.Entry<String, String> file : files.entrySet()) {
            try (InputStream in =
                    requireNonNull(getClass().getResourceAsStream("/templates/" + fill(file.getValue())))) {
                Path path = folder.resolve(fill(file.getKey()));
                Files.createDirectories(LocalFiles.parent(path));
                Files.writeString(path, fill(new String(in.readAllBytes(), UTF_8)));
            }
        }
        System.err.println("Wrote " + folder + ". Its README.md says how to run it");
        return 0;
    }

    private boolean isRuby() {
        return kind.startsWith("ruby");
    }

    private String category() {
        return kind.substring(kind.indexOf('-') + 1);
    }

    private String project() {
        return (isRuby() ? "embulk-" : "millrace-") + category() + "-" + name;
    }

    /** Replaces the placeholders. The library folder comes last, because only its text could look like one. */
    private String fill(String template) {
        URL jar = getClass().getProtectionDomain().getCodeSource().getLocation();
        String lib = LocalFiles.parent(Path.of(URI.create(jar.toString()))).toString();
        return template.replace("@NAME@", name)
                .replace("@CLASS@", camel(isRuby() ? name : name + "_" + category()))
                .replace("@PROJECT@", project())
                .replace("@CATEGORY@", category())
                .replace("@LIB@", lib.replace("&", "&amp;").replace("<", "&lt;"));
    }

    private static String camel(String words) {
        return Pattern.compile("(?:^|[-_]+)(.?)")
                .matcher(words)
                .replaceAll(start -> start.group(1).toUpperCase(Locale.ROOT));
    }
}
