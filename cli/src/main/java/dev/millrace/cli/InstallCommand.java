package dev.millrace.cli;

import dev.millrace.plugins.embulk.EmbulkProperties;
import dev.millrace.plugins.embulk.MavenRepository;
import dev.millrace.plugins.embulk.MavenRepository.Coordinates;
import dev.millrace.plugins.embulk.PluginJars;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Fetches one of Embulk's Java plugins into the repository where the loader looks for them. */
@Command(name = "install", description = "Fetches one of Embulk's Java plugins, with its libraries.")
final class InstallCommand implements Callable<Integer> {
    @Parameters(paramLabel = "GROUP:NAME:VERSION", description = "Such as org.embulk:embulk-parser-json:0.11.2.")
    String plugin = "";

    @Option(
            names = "--repository",
            paramLabel = "URL",
            description = "A Maven repository to fetch from. By default Maven's own, or its mirror in settings.xml.")
    List<String> repositories = new ArrayList<>();

    @Option(names = "-X", paramLabel = "KEY=VALUE", description = "One of Embulk's properties: m2_repo or embulk_home.")
    Map<String, String> system = new LinkedHashMap<>();

    @Override
    public Integer call() throws IOException {
        EmbulkProperties properties = LoaderOptions.properties(system);
        MavenRepository repository = new MavenRepository(properties.mavenRepository());
        Coordinates wanted = Coordinates.parse(plugin, "");
        List<Path> jars = repository.install(wanted, repositories);
        String category = PluginJars.attribute(jars.get(0), "Category");
        String name = wanted.artifact().replaceFirst("^embulk-" + Pattern.quote(category) + "-", "");
        System.err.printf(
                "Installed %s and %d libraries in %s%nName it in a config:%n  type: {source: maven, group: %s, name: %s, version: '%s'}%n"
                        + "or write type: %s, and add this line to %s:%n  plugins.%s.%s=maven:%s:%s:%s%n",
                wanted,
                jars.size() - 1,
                repository.folder(),
                wanted.group(),
                name,
                wanted.version(),
                name,
                properties.file(),
                category,
                name,
                wanted.group(),
                name,
                wanted.version());
        return 0;
    }
}
