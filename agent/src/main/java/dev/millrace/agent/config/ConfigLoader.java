package dev.millrace.agent.config;

import dev.millrace.api.config.Node;
import dev.millrace.api.config.Origin;
import dev.millrace.api.config.Problems;
import dev.millrace.api.config.Registry;
import dev.millrace.api.config.Settings;
import dev.millrace.api.config.Spelling;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads an agent's config files. */
public final class ConfigLoader {
    private static final Pattern DECLARATION = Pattern.compile("([^.]+)\\.(sources|channels|sinks)");

    private ConfigLoader() {}

    /**
     * Reads files, of which later ones win, and checks one agent in them.
     *
     * @return empty if there is an error among the problems
     */
    public static Optional<Topology> load(List<Path> files, String agent, Registry registry, Problems problems) {
        return load(files, agent, registry, problems, key -> true);
    }

    /** The same without the sinks, which may need a file that is yet to be written. */
    public static Optional<Topology> loadWithoutSinks(
            List<Path> files, String agent, Registry registry, Problems problems) {
        return load(files, agent, registry, problems, key -> !key.startsWith(agent + ".sink"));
    }

    /** The config files, and the files that they name for an agent to read at its start. It makes no component. */
    public static List<Path> filesRead(List<Path> files, String agent, Registry registry) {
        // A pipe can be read only once.
        Optional<Settings> settings = files.stream().allMatch(Files::isRegularFile)
                ? read(files, agent, registry, new Problems(), key -> true)
                : Optional.empty();
        return Stream.concat(
                        files.stream(),
                        settings.stream()
                                .flatMap(keys -> NamedFiles.of(keys).stream())
                                .map(File::toPath))
                .toList();
    }

    private static Optional<Topology> load(
            List<Path> files, String agent, Registry registry, Problems problems, Predicate<String> wanted) {
        return read(files, agent, registry, problems, wanted)
                .map(settings -> new TopologyBuilder(settings).build(agent))
                .filter(topology -> !problems.hasErrors());
    }

    private static Optional<Settings> read(
            List<Path> files, String agent, Registry registry, Problems problems, Predicate<String> wanted) {
        Map<String, PropertiesFile.Value> raw = new LinkedHashMap<>();
        files.forEach(file -> raw.putAll(PropertiesFile.read(file, problems)));
        Origin origin = Origin.of(files.get(0));
        List<String> agents = agentsOf(raw.keySet().stream());
        if (!agents.contains(agent)) {
            if (!problems.hasErrors()) {
                String defined = agents.isEmpty() ? "no agent" : String.join(", ", agents);
                problems.error(
                        origin,
                        "there is no agent named " + agent + "; the file defines " + defined
                                + Spelling.hint(agent, agents));
            }
            return Optional.empty();
        }

        Substitution substitution = new Substitution(raw, System.getenv(), System.getProperties(), problems);
        Map<String, Node> values = new HashMap<>();
        raw.forEach((key, value) -> {
            if (key.startsWith(agent + ".") && wanted.test(key)) {
                String text = substitution.apply(value);
                if (value.garbled()) {
                    problems.error(value.origin(), "this line is not UTF-8; save the file as UTF-8");
                }
                if (!text.isEmpty()) {
                    values.put(key, Node.of(text, value.origin()));
                }
            } else if (key.matches("[^.]+\\.(sources|channels|sinks|sinkgroups)\\..+")
                    && !agents.contains(key.split("\\.", 2)[0])) {
                problems.warning(
                        value.origin(),
                        key + " belongs to no agent and has no effect" + Spelling.hint(key.split("\\.", 2)[0], agents));
            }
        });
        return Optional.of(Settings.flat(new Node.Mapping(values, origin), registry, problems)
                .under(agent, origin));
    }

    /** The agents that some files define. */
    public static List<String> agents(List<Path> files) {
        return agentsOf(files.stream().flatMap(file -> PropertiesFile.read(file, new Problems()).keySet().stream()));
    }

    private static List<String> agentsOf(Stream<String> keys) {
        return keys.map(DECLARATION::matcher)
                .filter(Matcher::matches)
                .map(key -> key.group(1))
                .distinct()
                .toList();
    }
}
