package dev.millrace.agent.config;

import com.typesafe.config.ConfigFactory;
import com.typesafe.config.ConfigObject;
import dev.millrace.api.config.Node;
import dev.millrace.api.config.Origin;
import dev.millrace.api.config.Problems;
import dev.millrace.api.config.Registry;
import dev.millrace.api.config.Spelling;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads an agent's config files. */
public final class ConfigLoader {
    private static final Pattern DECLARATION = Pattern.compile("([^.]+)\\.(sources|channels|sinks)");

    private ConfigLoader() {}

    /**
     * Reads the files and checks one agent in them. A key in a later file overrides the same key in an earlier one.
     *
     * @return empty if there is an error among the problems
     */
    public static Optional<Topology> load(List<Path> files, String agent, Registry registry, Problems problems) {
        return load(files, agent, registry, problems, key -> true);
    }

    /** Works like {@link #load}, but leaves out the sinks, which may need a records file that does not exist yet. */
    public static Optional<Topology> loadWithoutSinks(
            List<Path> files, String agent, Registry registry, Problems problems) {
        return load(files, agent, registry, problems, key -> !key.startsWith(agent + ".sink"));
    }

    /** Lists the config files and the {@link NamedFiles} of an agent, without making any component. */
    public static List<Path> filesRead(List<Path> files, String agent, Registry registry) {
        List<Path> all = new ArrayList<>(files);
        // A pipe can be read only once.
        if (files.stream().allMatch(Files::isRegularFile)) {
            read(files, agent, new Problems())
                    .map(config -> config.settings(registry, key -> true, Optional.empty()))
                    .ifPresent(settings -> NamedFiles.of(settings).forEach(file -> all.add(file.toPath())));
        }
        return all;
    }

    private static Optional<Topology> load(
            List<Path> files, String agent, Registry registry, Problems problems, Predicate<String> wanted) {
        return read(files, agent, problems).flatMap(config -> {
            AgentConfig unmasked = config.reportingTo(new Problems());
            Predicate<String> ofFilters = key -> key.startsWith(agent + "." + SecretValues.FILTERS.key());
            SecretValues secrets = new SecretValues(unmasked.settings(registry, ofFilters, Optional.empty()));
            Topology topology =
                    new TopologyBuilder(unmasked.settings(registry, wanted, Optional.of(secrets))).build(agent);
            secrets.reportTo(problems);
            return problems.hasErrors() ? Optional.empty() : Optional.of(topology);
        });
    }

    private static Optional<AgentConfig> read(List<Path> files, String agent, Problems problems) {
        ConfigObject raw = merge(files, problems);
        Origin origin = Origin.of(files.get(0));
        List<String> agents = agentsOf(raw);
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
        raw.forEach((key, value) -> {
            String owner = key.split("\\.", 2)[0];
            if (key.matches("[^.]+\\.(sources|channels|sinks|sinkgroups)\\..+") && !agents.contains(owner)) {
                problems.warning(
                        PropertiesFile.originOf(value),
                        key + " belongs to no agent and has no effect" + Spelling.hint(owner, agents));
            }
        });
        return Optional.of(new AgentConfig(agent, raw, origin, problems));
    }

    /** Reads any properties file by the rules of a config, but without substitution. */
    public static Node.Mapping properties(Path file, Problems problems) {
        Map<String, Node> values = new HashMap<>();
        PropertiesFile.read(file, problems).forEach((key, value) -> {
            Origin line = PropertiesFile.originOf(value);
            value.origin().comments().forEach(error -> problems.error(line, error));
            values.put(key, Node.of(value.unwrapped(), line));
        });
        return new Node.Mapping(values, Origin.of(file));
    }

    /** Lists the names of the agents that the files define. */
    public static List<String> agents(List<Path> files) {
        return agentsOf(merge(files, new Problems()));
    }

    private static ConfigObject merge(List<Path> files, Problems problems) {
        return files.stream()
                .map(file -> PropertiesFile.read(file, problems))
                .reduce(ConfigFactory.empty().root(), (earlier, later) -> later.withFallback(earlier));
    }

    private static List<String> agentsOf(ConfigObject config) {
        return config.entrySet().stream()
                .sorted(Comparator.comparingInt(
                        entry -> entry.getValue().origin().lineNumber()))
                .map(entry -> DECLARATION.matcher(entry.getKey()))
                .filter(Matcher::matches)
                .map(key -> key.group(1))
                .distinct()
                .toList();
    }
}
