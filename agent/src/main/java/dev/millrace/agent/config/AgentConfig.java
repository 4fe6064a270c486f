package dev.millrace.agent.config;

import com.typesafe.config.ConfigObject;
import com.typesafe.config.ConfigValue;
import dev.millrace.api.config.Node;
import dev.millrace.api.config.Origin;
import dev.millrace.api.config.Problems;
import dev.millrace.api.config.Registry;
import dev.millrace.api.config.Settings;
import dev.millrace.api.config.ValueType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/** The merged config files of an agent, before substitution. */
record AgentConfig(String agent, ConfigObject raw, Origin origin, Problems problems) {
    private static final List<String> COMPONENT_LISTS = List.of("sources", "channels", "sinks", "sinkgroups");

    AgentConfig reportingTo(Problems others) {
        return new AgentConfig(agent, raw, origin, others);
    }

    /** Returns the wanted keys of the agent, with their values filled in. Only those of listed components get secrets. */
    Settings settings(Registry registry, Predicate<String> wanted, Optional<SecretValues> secrets) {
        Substitution plain = new Substitution(raw, System.getenv(), System.getProperties(), problems);
        Substitution full = secrets.map(plain::with).orElse(plain);
        List<String> listed = secrets.isEmpty() ? List.of() : prefixesOfComponents(plain);
        Map<String, Node> values = new HashMap<>();
        raw.forEach((key, value) -> {
            if (key.startsWith(agent + ".") && wanted.test(key)) {
                Origin line = PropertiesFile.originOf(value);
                String text = (listed.stream().anyMatch(key::startsWith) ? full : plain).apply(value);
                secrets.ifPresent(known -> known.expanded(line, text));
                value.origin().comments().forEach(error -> problems.error(line, error));
                if (!text.isEmpty()) {
                    values.put(key, Node.of(text, line));
                }
            }
        });
        return Settings.flat(new Node.Mapping(values, origin), registry, problems)
                .under(agent, origin);
    }

    private List<String> prefixesOfComponents(Substitution substitution) {
        List<String> prefixes = new ArrayList<>();
        for (String list : COMPONENT_LISTS) {
            ConfigValue names = raw.get(agent + "." + list);
            for (String name : ValueType.NAMES.parser().apply(names == null ? "" : substitution.apply(names))) {
                prefixes.add(agent + "." + list + "." + name + ".");
            }
        }
        return prefixes;
    }
}
