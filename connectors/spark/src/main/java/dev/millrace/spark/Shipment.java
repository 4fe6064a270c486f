package dev.millrace.spark;

import dev.millrace.api.config.Shipper;
import java.io.BufferedOutputStream;
import java.io.File;
import java.io.IOException;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/** The local files that executors need. Each job's new files go into one archive, which Spark unpacks on every executor. */
final class Shipment implements Shipper {
    /** A folder on the class path may be the agent's {@code conf}, whose other files can hold secrets and are of no use to a task. */
    private static final Pattern CLASS_PATH_FILE = Pattern.compile(".*\\.(class|xml)|META-INF/.*");

    private final Path folder;
    private final Map<Path, String> shipped = new HashMap<>();

    /** The files of the next archive, by their names in it. */
    private final Map<String, Path> unpacked = new LinkedHashMap<>();

    private int archives;

    /** The archives are written into this folder. */
    Shipment(Path folder) {
        this.folder = folder;
    }

    /** Ships this process's class path, and returns it as executors will have it. */
    List<String> shipClassPath() throws IOException {
        List<String> entries = new ArrayList<>();
        for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
            if (!entry.isEmpty() && Files.exists(Path.of(entry))) {
                entries.add(add(Path.of(entry).toAbsolutePath(), CLASS_PATH_FILE.asMatchPredicate()));
            }
        }
        return entries;
    }

    @Override
    public String ship(Path file) throws IOException {
        return add(file.toAbsolutePath(), any -> true);
    }

    private String add(Path file, Predicate<String> wantedInFolder) throws IOException {
        String known = shipped.get(file);
        if (known != null) {
            return known;
        }
        String name = shipped.size() + "/" + file.normalize().getFileName();
        try (Stream<Path> tree = Files.walk(file, FileVisitOption.FOLLOW_LINKS)) {
            tree.filter(Files::isRegularFile).forEach(path -> {
                String inside = file.relativize(path).toString();
                if (inside.isEmpty() || wantedInFolder.test(inside)) {
                    unpacked.put(inside.isEmpty() ? name : name + "/" + inside, path);
                }
            });
        }
        String place = archiveName() + "/" + name;
        shipped.put(file, place);
        return place;
    }

    private String archiveName() {
        return "millrace-" + archives + ".zip";
    }

    /** Writes the files that were shipped since the last call into an archive, if there are any. */
    Optional<Path> pack() throws IOException {
        if (unpacked.isEmpty()) {
            return Optional.empty();
        }
        Path archive = folder.resolve(archiveName());
        try (ZipOutputStream zip =
                new ZipOutputStream(new BufferedOutputStream(Files.newOutputStream(archive), 1 << 16))) {
            // Nearly all of it is jars, which are compressed already.
            zip.setLevel(Deflater.NO_COMPRESSION);
            for (Map.Entry<String, Path> file : unpacked.entrySet()) {
                zip.putNextEntry(new ZipEntry(file.getKey()));
                Files.copy(file.getValue(), zip);
            }
        }
        unpacked.clear();
        archives++;
        return Optional.of(archive);
    }
}
