package dev.millrace.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Map.entry;
import static org.assertj.core.api.Assertions.assertThat;

import dev.millrace.agent.group.Processor;
import dev.millrace.agent.selector.Selector;
import dev.millrace.api.Interceptor;
import dev.millrace.api.channel.Channel;
import dev.millrace.api.config.Registry;
import dev.millrace.api.config.Setting;
import dev.millrace.api.load.Compression;
import dev.millrace.api.load.Filter;
import dev.millrace.api.load.Formatter;
import dev.millrace.api.load.Input;
import dev.millrace.api.load.Parser;
import dev.millrace.api.sink.Serializer;
import dev.millrace.api.sink.Sink;
import dev.millrace.api.source.Source;
import dev.millrace.bulk.LoadConfig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Renders {@code docs/reference} from the declarations. To rewrite the pages, run it with {@code -Dreference.update}. */
class ReferenceTest {
    private static final Map<String, Class<?>> PAGES = Map.ofEntries(
            entry("sources", Source.class),
            entry("channels", Channel.class),
            entry("sinks", Sink.class),
            entry("serializers", Serializer.class),
            entry("interceptors", Interceptor.class),
            entry("selectors", Selector.class),
            entry("sink-processors", Processor.class),
            entry("bulk/inputs", Input.class),
            entry("bulk/compression", Compression.class),
            entry("bulk/parsers", Parser.class),
            entry("bulk/filters", Filter.class),
            entry("bulk/formatters", Formatter.class),
            entry("bulk/outputs", dev.millrace.api.load.Output.class));

    static Stream<Arguments> pages() {
        Map<String, Stream<String>> pages = new TreeMap<>();
        PAGES.forEach((page, kind) -> pages.put(
                page,
                Registry.load().ofKind(kind).stream()
                        .map(type -> section(type.names(), type.about(), type.settings()))));
        pages.put(
                "bulk/exec",
                Stream.of(section(
                        List.of("exec"),
                        "How a load's work is done. `-X KEY=VALUE` sets these too.",
                        LoadConfig.EXEC_SETTINGS)));
        return pages.entrySet().stream().map(page -> Arguments.of(page.getKey(), page.getValue()));
    }

    @ParameterizedTest
    @MethodSource("pages")
    void isCurrent(String page, Stream<String> sections) throws IOException {
        String name = page.replaceFirst(".*/", "");
        String title = Character.toUpperCase(name.charAt(0)) + name.substring(1).replace('-', ' ');
        Path file = Path.of("../docs/reference", page + ".md");
        // The registry's order is that of the class path, so the sections keep the order that the page has. New ones go
        // last.
        List<String> lines = Files.exists(file) ? Files.readAllLines(file) : List.of();
        Comparator<String> pageOrder = Comparator.comparing(
                section -> lines.indexOf(section.strip().lines().findFirst().orElseThrow()), Integer::compareUnsigned);
        String text = "# " + title + "\n\n<!-- Generated from the declarations by ReferenceTest. -->\n"
                + sections.sorted(pageOrder).collect(Collectors.joining());
        if (Boolean.getBoolean("reference.update")) {
            Files.createDirectories(file.getParent());
            Files.writeString(file, text);
        }

        assertThat(file)
                .as("run the tests with -Dreference.update")
                .usingCharset(UTF_8)
                .hasContent(text);
    }

    private static String section(List<String> names, String about, List<Setting<?>> settings) {
        StringBuilder text = new StringBuilder("\n## " + names.get(0) + "\n\n" + about + "\n");
        if (names.size() > 1) {
            text.append("\nAlso named ")
                    .append(code(names.subList(1, names.size())))
                    .append(".\n");
        }
        String rows = settings.stream()
                .filter(setting -> !setting.is(Setting.Trait.IGNORED))
                .map(ReferenceTest::row)
                .collect(Collectors.joining());
        if (!rows.isEmpty()) {
            text.append("\n| Key | Type | Default | Meaning |\n|---|---|---|---|\n")
                    .append(rows);
        }
        Map<String, List<String>> ignored = settings.stream()
                .filter(setting -> setting.is(Setting.Trait.IGNORED))
                .collect(Collectors.groupingBy(
                        Setting::about,
                        LinkedHashMap::new,
                        Collectors.mapping(ReferenceTest::key, Collectors.toList())));
        if (!ignored.isEmpty()) {
            text.append("\nAccepted, without effect:\n\n");
            ignored.forEach((why, keys) -> text.append("- ")
                    .append(code(keys))
                    .append(". ")
                    .append(why)
                    .append('\n'));
        }
        return text.toString();
    }

    private static String row(Setting<?> setting) {
        String byDefault = setting.is(Setting.Trait.REQUIRED)
                ? "required"
                : code(setting.defaultText().stream().toList());
        String old = setting.oldKeys().isEmpty() ? "" : " Old name: " + code(setting.oldKeys()) + ".";
        return Stream.of(code(List.of(key(setting))), setting.type().name(), byDefault, setting.about() + old)
                .map(cell -> cell.replace("|", "\\|"))
                .collect(Collectors.joining(" | ", "| ", " |\n"));
    }

    private static String key(Setting<?> setting) {
        return setting.key() + (setting.is(Setting.Trait.FAMILY) ? ".*" : "");
    }

    private static String code(List<String> words) {
        return words.stream().map(word -> "`" + word + "`").collect(Collectors.joining(", "));
    }
}
