package dev.millrace.agent.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.millrace.api.channel.Channel;
import dev.millrace.api.config.Setting;
import dev.millrace.api.config.Settings;
import dev.millrace.api.sink.Serializer;
import dev.millrace.api.sink.Sink;
import dev.millrace.api.source.Source;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Finds the local files, such as key stores, that components read when they start. An edit of one counts as an edit of the
 * config.
 *
 * <p>A key names files if it ends with a setting that any type declares with {@link Setting#namingFile}. This needs no
 * component to be made, and also covers a Flume plugin that uses the usual names, such as {@code keystore}.
 */
final class NamedFiles {
    private static final int MAX_BYTES = 16 << 20;

    private NamedFiles() {}

    /** Returns the files that some settings name and that exist now, in a stable order. */
    static List<File> of(Settings settings) {
        List<Setting<?>> declared = Stream.of(Source.class, Channel.class, Sink.class, Serializer.class)
                .flatMap(kind -> settings.registry().ofKind(kind).stream())
                .flatMap(type -> type.settings().stream())
                .filter(setting -> setting.files() != Setting.FileFinder.NONE)
                .toList();
        return settings.keys().stream()
                .flatMap(key -> declared.stream()
                        .filter(setting -> suffixes(key).anyMatch(setting::matches))
                        .flatMap(setting -> setting.files().find(settings, key).stream()))
                .distinct()
                .filter(File::isFile)
                .toList();
    }

    /** For {@code a.b.c}, returns {@code a.b.c}, {@code b.c} and {@code c}. */
    private static Stream<String> suffixes(String key) {
        return IntStream.range(0, key.length())
                .filter(at -> at == 0 || key.charAt(at - 1) == '.')
                .mapToObj(key::substring);
    }

    /**
     * Returns a digest of a component's settings and of the files that they name, by which a reload detects a change. Call
     * it before the component reads those files, so that an edit in between counts as a change at the next reload.
     */
    static String digest(Settings settings) {
        StringBuilder all = new StringBuilder();
        new TreeMap<>(settings.asMap()).forEach((key, value) -> all.append(key + "=" + value + "\n"));
        of(settings).forEach(file -> all.append(UUID.nameUUIDFromBytes(content(file))));
        return UUID.nameUUIDFromBytes(all.toString().getBytes(UTF_8)).toString();
    }

    /** Returns no bytes if the file cannot be read. The component that needs the file reports that. */
    private static byte[] content(File file) {
        try (InputStream in = new FileInputStream(file)) {
            return in.readNBytes(MAX_BYTES);
        } catch (IOException e) {
            return new byte[0];
        }
    }
}
