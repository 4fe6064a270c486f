package dev.millrace.cli;

import dev.millrace.testkit.Components;
import dev.millrace.testkit.Output;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Writes the config of an agent named a1, and its lists of components. */
final class Conf {
    private final Map<String, Set<String>> names = new LinkedHashMap<>();
    private final StringBuilder keys = new StringBuilder();

    Conf source(String name, String type, String channels, String... settings) {
        return add("sources", name, Components.with(List.of("type=" + type, "channels=" + channels), settings));
    }

    Conf channel(String name, String type, String... settings) {
        return add("channels", name, Components.with(List.of("type=" + type), settings));
    }

    Conf sink(String name, String type, String channel, String... settings) {
        return add("sinks", name, Components.with(List.of("type=" + type, "channel=" + channel), settings));
    }

    /** A taildir source named r1. */
    Conf tail(Path log, String channels, String... settings) {
        return source(
                "r1",
                "taildir",
                channels,
                Components.with(
                        List.of("filegroups=g", "filegroups.g=" + log, "positionFile=" + log + "-positions"),
                        settings));
    }

    /** An hdfs sink that writes lines, and rolls only if told to. */
    Conf files(String name, Output output, String channel, String... settings) {
        List<String> basics = List.of(
                "hdfs.path=" + output.uri(),
                "hdfs.fileType=DataStream",
                "hdfs.rollInterval=0",
                "hdfs.rollSize=0",
                "hdfs.rollCount=0");
        return sink(name, "hdfs", channel, Components.with(basics, settings));
    }

    Conf add(String kind, String name, String... settings) {
        names.computeIfAbsent(kind, any -> new LinkedHashSet<>()).add(name);
        Stream.of(settings)
                .forEach(
                        setting -> keys.append("a1." + kind + "." + name + "." + setting.replace("\\", "\\\\") + "\n"));
        return this;
    }

    Path writeIn(Path folder) throws IOException {
        StringBuilder text = new StringBuilder(keys);
        names.forEach((kind, list) -> text.append("a1." + kind + " = " + String.join(" ", list) + "\n"));
        return Files.writeString(Files.createDirectories(folder).resolve("agent.conf"), text);
    }
}
