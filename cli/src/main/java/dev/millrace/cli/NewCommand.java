package dev.millrace.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.millrace.api.config.Plugin;
import dev.millrace.api.config.Spelling;
import dev.millrace.storage.LocalFiles;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.regex.Matcher;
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
        boolean ruby = kind.startsWith("ruby");
        String category = kind.substring(kind.indexOf('-') + 1);
        String project = (ruby ? "embulk-" : "millrace-") + category + "-" + name;
        String type = camel(ruby ? name : name + "_" + category);
        String service = Plugin.class.getName();
        Map<String, String> files = ruby
                ? Map.of(
                        "README.md",
                        "ruby-README.md",
                        "Gemfile",
                        "ruby-Gemfile",
                        "Rakefile",
                        "ruby-Rakefile",
                        "LICENSE.txt",
                        "ruby-LICENSE.txt",
                        ".gitignore",
                        "ruby-gitignore",
                        project + ".gemspec",
                        "ruby.gemspec",
                        "lib/embulk/" + category + "/" + name + ".rb",
                        kind + ".rb")
                : Map.of(
                        "README.md",
                        "java-README.md",
                        "pom.xml",
                        "java-pom.xml",
                        "src/main/java/example/" + type + ".java",
                        kind + ".txt",
                        "src/main/resources/META-INF/services/" + service,
                        "java-service.txt");
        Path lib = LocalFiles.parent(Path.of(URI.create(NewCommand.class
                .getProtectionDomain()
                .getCodeSource()
                .getLocation()
                .toString())));
        Map<String, String> words = Map.of(
                "NAME",
                name,
                "CLASS",
                type,
                "PROJECT",
                project,
                "CATEGORY",
                category,
                "LIB",
                lib.toString().replace("&", "&amp;").replace("<", "&lt;"));
        Path folder = Files.createDirectory(Path.of(project));
        for (Map.Entry<String, String> file : files.entrySet()) {
            try (InputStream template =
                    requireNonNull(NewCommand.class.getResourceAsStream("/templates/" + file.getValue()))) {
                Path path = folder.resolve(file.getKey());
                Files.createDirectories(LocalFiles.parent(path));
                Files.writeString(
                        path,
                        Pattern.compile("@([A-Z]+)@")
                                .matcher(new String(template.readAllBytes(), UTF_8))
                                .replaceAll(
                                        word -> Matcher.quoteReplacement(requireNonNull(words.get(word.group(1))))));
            }
        }
        System.err.println("Wrote " + folder + ". Its README.md says how to run it");
        return 0;
    }

    private static String camel(String words) {
        return Pattern.compile("(?:^|[-_]+)(.?)")
                .matcher(words)
                .replaceAll(start -> start.group(1).toUpperCase(Locale.ROOT));
    }
}
